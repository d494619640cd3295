"""Kills the service, its driver, its browser or one of the browser's processes at random moments, while pages change.

What the site served and what the receiver got are recorded here, and the history is compared with them.
Run it from the project's root: .venv/bin/python benchmarks/faults.py [ROUNDS [SEED]]
"""

import json
import os
import random
import signal
import sqlite3
import sys
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path

import psutil
from harness import COMMAND, free_port, get, project, until

PAGES = 6
# A word that identifies each victim's command line. The service is killed alone, or with its process group.
VICTIMS = {
    "service": None,
    "process group": None,
    "driver": "run-driver",
    "browser": "--remote-debugging-pipe",
    "renderer": "--type=renderer",
    "network service": "NetworkService",
}
# The value is optional and comes late, so a half-drawn page that was believed would be a false alert.
PAGE = """<!doctype html><h1>Counter</h1><main></main><script>
fetch('/value/{n}').then(r => r.text())
  .then(n => document.querySelector('main').innerHTML = `<p>${{n}}</p>`)</script>"""

Reading = tuple[str, float]


class SiteAndReceiver(ThreadingHTTPServer):
    """The site and the receiver. A page's number only rises, so no value comes twice."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.values = {f"page{n}": 1000 * n for n in range(1, PAGES + 1)}
        self.served = set[Reading]()
        self.notices: list[dict] = []
        self.changing = True
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def keep_changing(self, rng: random.Random) -> None:
        while self.changing:
            self.values[rng.choice(sorted(self.values))] += 1
            time.sleep(0.3)

    def handle_error(self, *_: object) -> None:
        """Ignores broken connections, since the clients are killed on purpose."""


class Handler(BaseHTTPRequestHandler):
    server: SiteAndReceiver

    def do_GET(self) -> None:
        _, kind, name = [*self.path.split("/"), ""][:3]
        if kind != "value":
            return self._answer(PAGE.format(n=name))
        time.sleep(0.1)
        value = self.server.values[name]
        self.server.served.add((name, value))
        return self._answer(str(value))

    def do_POST(self) -> None:
        self.server.notices += json.loads(self.rfile.read(int(self.headers["Content-Length"])))["notices"]
        time.sleep(0.6)  # a kill just now makes a repeat
        self._answer("")

    def _answer(self, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: object) -> None:
        pass


class ServiceUnderTest:
    """The service, with a temporary folder of its own, and every process that it was seen to start."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.temporary = folder, folder / "tmp"
        self.temporary.mkdir()
        self.seen = set[psutil.Process]()
        self.start()

    def start(self) -> None:
        address, env = f"127.0.0.1:{free_port()}", os.environ | {"TMPDIR": str(self.temporary)}
        with (self.folder / "log").open("a") as log:
            command = [COMMAND, "run", "--listen", address]
            self.process = psutil.Popen(command, cwd=self.folder, env=env, stderr=log, start_new_session=True)
        until(lambda: get(f"http://{address}/healthz"), 60)

    def find(self, word: str) -> list[psutil.Process]:
        children = self.process.children(recursive=True)
        self.seen.update(children)
        return [child for child in children if word in _command_line(child)]

    def kill(self, victim: str, rng: random.Random) -> None:
        if word := VICTIMS[victim]:
            until(lambda: self._kill_one(word, rng), 60)
            return
        self.find("")
        (os.kill if victim == "service" else os.killpg)(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _kill_one(self, word: str, rng: random.Random) -> bool:
        with suppress(psutil.NoSuchProcess, IndexError):
            rng.choice(self.find(word)).kill()
            return True
        return False

    def stop(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self.find("")
            self.process.terminate()
        self.process.wait(60)

    def query(self, sql: str) -> list[tuple]:
        [file] = (self.folder / ".browserwatch").glob("*.db")
        with closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True, timeout=30)) as database:
            return database.execute(sql).fetchall()

    def readings(self) -> list[Reading]:
        rows = self.query("SELECT monitor, content FROM entry WHERE status != 'failed' ORDER BY id")
        return [(name, json.loads(content)["n"]) for name, content in rows]

    def checks(self) -> int:
        return self.query("SELECT coalesce(sum(revision), 0) FROM monitor")[0][0]


def _command_line(process: psutil.Process) -> str:
    """Returns the command line, or "" for a dead process.

    A browser's children repeat its flags, so only their type is kept.
    """
    with suppress(psutil.Error):
        words = " ".join(process.cmdline()).split()
        kinds = [word for word in words if word.startswith(("--type=", "--utility-sub-type="))]
        return "wrapper" if process.name() in ("sh", "bash") or words[:1] == ["/bin/sh"] else " ".join(kinds or words)
    return ""


def inject_kills(service: ServiceUnderTest, rounds: int, rng: random.Random) -> tuple[Counter[str], set[Reading]]:
    """Kills a random victim in each round.

    Returns the counts of kills, and the readings seen committed before a kill.
    """
    kills, committed, victims = Counter[str](), set[Reading](), list[str]()
    for _ in range(rounds):
        victims = victims or rng.sample(sorted(VICTIMS), len(VICTIMS))
        victim, pause, picking = victims.pop(), rng.uniform(0, 1.5), random.Random(rng.random())
        # A check that is hit three times in a row is taken to be the cause, so some must end between kills.
        # The service is sometimes hit while it still recovers, but mostly while it is checking.
        if VICTIMS[victim] or rng.random() < 0.75:
            until(lambda goal=service.checks() + PAGES: service.checks() >= goal, 120)  # noqa: B008
        time.sleep(pause)
        committed.update(service.readings())
        service.kill(victim, picking)
        kills[victim] += 1
        if not VICTIMS[victim]:
            service.start()
    return kills, committed


def find_violations(service: ServiceUnderTest, site: SiteAndReceiver, committed: set[Reading]) -> dict[str, list]:
    """Returns the cases of each kind of loss, false alert or leftover."""
    stored = service.readings()
    changes = {
        (name, old, new)
        for name in site.values
        for old, new in pairwise(value for monitor, value in stored if monitor == name)
    }
    alerted = [
        (notice["monitor"], alert.get("old", alert["kind"]), alert.get("new"))
        for notice in {notice["id"]: notice for notice in site.notices}.values()
        for alert in notice["alerts"]
    ]
    print(f"{service.checks()} checks, {len(stored)} readings stored, {len(changes)} changes, {len(alerted)} alerts")
    print(f"alerts repeated under the same id: {len(site.notices) - len(alerted)}")
    return {
        "committed readings lost": list(committed - set(stored)),
        "readings that the site never served": list(set(stored) - site.served),
        "readings out of order": [one for one in changes if None in one or one[1] >= one[2]],
        "last values missed": list(site.values.items() - dict(stored).items()),
        "alerts lost": list(changes - set(alerted)),
        "false alerts": list((Counter(alerted) - Counter(changes)).elements()),
        "failed checks": service.query("SELECT monitor, message FROM entry WHERE status = 'failed'"),
        "integrity errors": [row for row in service.query("PRAGMA integrity_check") if row != ("ok",)],
        "processes left": [process for process in service.seen if process.is_running() and _command_line(process)],
        "temporary files left": list(service.temporary.iterdir()),
    }


def main(rounds: int = 100, seed: int = 1) -> int:
    site = SiteAndReceiver()
    value = {"n": {"select": "p", "type": "number", "optional": True}}
    monitors = {name: {"url": f"{site.url}/page/{name}", "every": 1, "values": value} for name in site.values}
    with project(monitors, receivers={"hook": {"webhook": {"url": f"{site.url}/hook"}}}) as folder:
        threading.Thread(target=site.keep_changing, args=[random.Random(seed)], daemon=True).start()
        service = ServiceUnderTest(folder)
        try:
            kills, committed = inject_kills(service, rounds, random.Random(seed))
            site.changing = False
            time.sleep(0.4)
            with suppress(TimeoutError):  # what is missing is reported below
                until(lambda: dict(service.readings()) == site.values and not service.query("SELECT 1 FROM outbox"), 90)
        finally:
            service.stop()
        print(f"seed {seed}, {rounds} kills:", ", ".join(f"{name} {count}" for name, count in sorted(kills.items())))
        found = find_violations(service, site, committed)
        for what, cases in found.items():
            print(f"{what}: {len(cases)}", *cases[:5])
        if any(found.values()):
            print((folder / "log").read_text(), file=sys.stderr)
    return any(found.values())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
