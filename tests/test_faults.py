"""A few rounds of the fault benchmark: one for each kind of victim."""

import subprocess
import sys

import pytest

from tests.programs import ROOT


@pytest.mark.timeout(660)
def test_kills_lose_nothing_invent_nothing_and_leave_nothing():
    command = [sys.executable, ROOT / "benchmarks/faults.py", "6", "1"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "alerts lost: 0" in done.stdout
    assert " 0 changes" not in done.stdout
