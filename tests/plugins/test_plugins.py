"""The plugins are tried in runs of pytest of their own, with this project's settings."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.programs import ROOT


@pytest.fixture
def outcomes(tmp_path):
    """Runs a test file, and returns the outcome of each test by its name."""

    def run(source, *options):
        shutil.copy(ROOT / "pyproject.toml", tmp_path)
        shutil.copytree(ROOT / "tests/plugins", tmp_path / "tests/plugins")
        (tmp_path / "tests/test_sample.py").write_text(source)
        command = [sys.executable, "-m", "pytest", "-rA", "tests/test_sample.py", *options]
        output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
        return {name: outcome for outcome, name in re.findall(r"^([A-Z]+) \S+::test_(\w+)", output, re.MULTILINE)}

    return run


STARTING = """
import contextlib, socket, subprocess, pytest
from subprocess import call

class Server:
    def start(self):
        socket.create_server(("127.0.0.1", 0)).close()

@pytest.fixture
def server():
    Server().start()

@pytest.fixture
def client(server): ...

def test_pure(tmp_path): ...
def test_by_fixture(client): ...
def test_by_helper(): (lambda: Server().start())()
def test_directly(): subprocess.run(["true"])

@pytest.mark.slow
def test_marked(): call(["true"])

def test_unmarked_program():
    with contextlib.suppress(OSError):
        call(["true"])

def test_unmarked_server():
    with socket.socket() as listener:
        getattr(listener, "bind")(("127.0.0.1", 0))
        listener.listen()
"""

HANGING = """
import contextlib, threading, pytest

@pytest.fixture
def never_stops():
    yield
    threading.Event().wait()

@pytest.mark.timeout(0.5)
def test_hangs(): threading.Event().wait()

@pytest.mark.timeout(0.5)
def test_swallows_the_interruption():
    while True:
        with contextlib.suppress(BaseException):
            threading.Event().wait()

@pytest.mark.timeout(0.5)
def test_hangs_in_teardown(never_stops): assert False

def test_later(request): assert float(request.config.getini("timeout")) > 0
"""


def test_a_quick_run_leaves_out_what_starts_something_and_fails_what_does_so_unseen(outcomes):
    expected = {"pure": "PASSED", "unmarked_program": "FAILED", "unmarked_server": "FAILED"}
    assert outcomes(STARTING, "-m", "not slow") == expected


def test_a_hung_test_fails_and_the_run_goes_on(outcomes):
    hung = dict.fromkeys(["hangs", "swallows_the_interruption", "hangs_in_teardown"], "FAILED")
    assert outcomes(HANGING, "-n", "1") == hung | {"later": "PASSED"}
