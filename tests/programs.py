"""Runs the installed command, and other real programs, for a test."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml

COMMAND = str(Path(sys.executable).with_name("browserwatch"))
ROOT = Path(__file__).parent.parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def free_address():
    return f"127.0.0.1:{free_port()}"


def get(url, headers=None):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(url, headers=headers or {}), timeout=30) as answer:
        return answer.read().decode()


def eventually(condition, seconds=90):
    """What the condition gives once that is true. The limit only ends a test that has already failed."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.1)
    raise AssertionError("the condition never came true")


@contextmanager
def running(command, log, **options):
    with Path(log).open("a") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


class Project:
    """A folder with a monitors.yaml, in which commands run."""

    def __init__(self, folder):
        self.folder, self.file = folder, folder / "monitors.yaml"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("BROWSERWATCH_")}

    def write(self, monitors, **settings):
        self.file.write_text(yaml.safe_dump({**settings, "monitors": monitors}, sort_keys=False))

    def run(self, *arguments, status=0):
        """`status` is the exit status that it must have; None for any."""
        done = subprocess.run(
            [COMMAND, *arguments], cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=180
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def json(self, *arguments, status=0):
        return [json.loads(line) for line in self.run(*arguments, "--json", status=status).stdout.splitlines()]

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @contextmanager
    def service(self, *arguments, address=None):
        """`browserwatch run`, once it answers. The process has a `url`."""
        address = address or free_address()
        command = [COMMAND, "run", "--listen", address, *arguments]
        with running(command, self.folder / "log", cwd=self.folder, env=self.env) as process:
            process.url = f"http://{address}"
            eventually(lambda: process.poll() is not None or get(f"{process.url}/healthz"))
            assert process.poll() is None, self.log
            yield process
