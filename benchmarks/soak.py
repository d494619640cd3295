"""Runs many browser checks, a tenth of them on hostile pages, and compares the end with the beginning.

A browser grows until it is retired, and hostile pages come and go, so one moment says little. The process tree is
sampled each second, and medians are compared: over the fifth of the checks that follows the first tenth, and over the
last fifth. After the first tenth and at the end, the monitors are also paused until the browser has stopped, so that
processes, open files and temporary files can be counted exactly.

Memory is PSS, which another Chromium on the machine lowers by sharing its code, so run it alone.
Run it from the project's root: .venv/bin/python benchmarks/soak.py [CHECKS]
"""

import json
import os
import re
import sqlite3
import statistics
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import yaml
from harness import get, project, service, serving, total, until
from sites import HOSTILE, HOSTS

CHECKS_PER_SECOND = 6.7
ALLOWED_GROWTH = 1.1
_ADVANCE_SECONDS = 60

Sample = dict[str, float]


def monitors(port: int) -> dict[str, dict]:
    """All are equally often due, so a tenth of the checks are hostile even when the machine falls behind."""
    price = {"price": {"select": ".preis", "type": "number"}}
    healthy = {
        f"healthy-{n}": {"url": f"http://{HOSTS[n % len(HOSTS)]}:{port}/page/{n}", "values": price}
        for n in range(9 * len(HOSTILE))
    }
    hostile = {
        f"hostile-{kind}": {"url": f"http://{HOSTS[n % len(HOSTS)]}:{port}/hostile/{kind}", "timeout": 2}
        for n, kind in enumerate(HOSTILE)
    }
    return healthy | hostile


def sample(root: psutil.Process, temporary: Path) -> Sample:
    found = {"memory, MB": 0.0, "processes": 0, "open files": 0}
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            found["memory, MB"] += process.memory_full_info().pss / 1e6
            found["open files"] += process.num_fds()
            found["processes"] += 1
    return found | {"temporary files": sum(len(folders + files) for _, folders, files in os.walk(temporary))}


def checks(metrics: bytes, kind: str = "", status: str = "") -> int:
    lines = re.findall(
        rf'^browserwatch_checks_total{{monitor="{kind}.*status="{status}.* (\S+)$', metrics.decode(), re.M
    )
    return round(sum(map(float, lines)))


class Soak:
    def __init__(self, folder: Path, temporary: Path, port: int, process: psutil.Process, url: str) -> None:
        self._folder, self._temporary, self._port, self._process, self._url = folder, temporary, port, process, url
        self._began = self._advanced_at = self._told_at = time.monotonic()
        self.samples: list[tuple[int, Sample]] = []
        self.seen = set[psutil.Process]()
        self.metrics = b""
        # When each round of prices began. The site is in its first once it answers.
        self.rounds = [(0.0, 1)]

    def run_until(self, goal: int) -> None:
        self._pause(False)
        done = 0
        while done < goal:
            time.sleep(1)
            self.metrics = get(f"{self._url}/metrics")
            done, now = checks(self.metrics), time.monotonic()
            self.samples.append((done, sample(self._process, self._temporary)))
            self.seen.update(self._process.children(recursive=True))
            if now - self._advanced_at > _ADVANCE_SECONDS:
                get(f"http://127.0.0.1:{self._port}/advance")
                self._advanced_at = now
                self.rounds.append((time.time(), self.rounds[-1][1] + 1))
            if now - self._told_at > 60:
                self._told_at, failed = now, checks(self.metrics, "healthy", "failed")
                figures = ", ".join(f"{name} {figure:.0f}" for name, figure in self.samples[-1][1].items())
                print(f"{now - self._began:5.0f} s: {done} checks, {failed} healthy ones failed; {figures}", flush=True)

    def at_rest(self) -> Sample:
        self._pause(True)
        with suppress(TimeoutError):  # what stays is counted
            until(lambda: not self._process.children(), 180, 1)
        time.sleep(10)
        return sample(self._process, self._temporary)

    def median(self, first: float, last: float) -> Sample:
        window = [one for done, one in self.samples if first <= done <= last]
        return {name: statistics.median(one[name] for one in window) for name in window[0]}

    def wrong_values(self) -> int:
        """Counts readings of healthy pages that weren't the page's price, when first seen or when last seen."""
        [file] = (self._folder / ".browserwatch").glob("*.db")
        with closing(sqlite3.connect(file)) as database:
            rows = database.execute(
                "SELECT monitor, content, first_seen, iif(baseline_id = id, succeeded_at, last_seen) FROM entry"
                " JOIN monitor ON name = monitor WHERE monitor LIKE 'healthy-%' AND status != 'failed'"
            ).fetchall()
        return sum(
            json.loads(content)["price"] not in self._prices(int(name.partition("-")[2]), at)
            for name, content, *moments in rows
            for at in set(moments)
        )

    def _prices(self, n: int, at: float) -> set[int]:
        """Returns the prices that the page may have shown to a check that ended then."""
        moments = at - _ADVANCE_SECONDS / 2, at + 1
        rounds = [max(number for since, number in self.rounds if since <= moment) for moment in moments]
        return {1000 + n + (number if n % 10 == 3 else 0) for number in rounds}

    def _pause(self, paused: bool) -> None:
        file, new = self._folder / "monitors.yaml", self._folder / "new.yaml"
        config = yaml.safe_load(file.read_text())
        config["defaults"]["paused"] = paused
        new.write_text(yaml.safe_dump(config))
        new.replace(file)


def compare(title: str, early: Sample, late: Sample, count_growth: float) -> bool:
    print(title)
    held = True
    for name in early:
        holds = late[name] <= early[name] * (ALLOWED_GROWTH if name.startswith("memory") else count_growth)
        print(f"  {name:16} {early[name]:8.0f} then {late[name]:8.0f}  {'ok' if holds else 'MISSED'}")
        held &= holds
    return held


def main(count: int = 10_000) -> int:
    defaults = {"every": round(10 * len(HOSTILE) / CHECKS_PER_SECOND), "paused": True, "render": "always"}
    with serving() as port, project(monitors(port), defaults=defaults) as folder, TemporaryDirectory() as temporary:
        os.environ["TMPDIR"] = temporary
        with service(folder) as (process, url):
            soak = Soak(folder, Path(temporary), port, process, url)
            soak.run_until(count // 10)
            early = soak.at_rest()
            soak.run_until(count)
            late = soak.at_rest()
        metrics = soak.metrics
        hostile, changes = checks(metrics, "hostile"), checks(metrics, "healthy", "changed")
        print(f"{checks(metrics)} checks: {hostile} of hostile pages, {changes} changes of healthy ones")
        print(f"browsers replaced: {total(metrics, 'browserwatch_browser_restarts_total'):.0f}")
        at_work = soak.median(0.1 * count, 0.3 * count), soak.median(0.8 * count, count)
        held = compare("At work (medians)", *at_work, ALLOWED_GROWTH) & compare("At rest", early, late, 1)
        faults = {
            "failed checks of healthy pages": checks(metrics, "healthy", "failed"),
            "wrong values of healthy pages": soak.wrong_values(),
            "processes left after the stop": sum(one.is_running() for one in soak.seen),
            "temporary files left after the stop": len(list(Path(temporary).iterdir())),
        }
        for what, number in faults.items():
            print(f"{what}: {number}")
        for line in (folder / "log").read_text().splitlines():
            if re.search(r"healthy-\d+ failed|The browser |Traceback|went wrong", line):
                print(line, file=sys.stderr)
    return not held or any(faults.values())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
