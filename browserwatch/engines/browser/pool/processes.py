"""The processes and temporary files of one driver and its browsers, found without their help."""

import fcntl
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil

Role = Literal["driver", "zygote", "network", "renderer", "other"]

_PREFIX = "browserwatch.tmp."
_ROLES: dict[str, Role] = {"--type=renderer": "renderer", "--type=zygote": "zygote", ".NetworkService": "network"}
# A new process bears its parent's command line for a moment.
_NEWBORN_SECONDS = 1.5
_DYING_SECONDS = 3


class ProcessGroup:
    """Its folder is locked for as long as its owner lives, and each of its processes bears the folder's name."""

    def __init__(self) -> None:
        self.folder, self._lock = _new_folder()
        self.flag = _flag(self.folder)
        self.members: dict[psutil.Process, Role] = {}
        self._born = dict.fromkeys(psutil.pids(), -_NEWBORN_SECONDS)

    def find_members(self) -> None:
        now = time.monotonic()
        self._born = {pid: self._born.get(pid, now) for pid in psutil.pids()}
        for pid in [pid for pid, born in self._born.items() if now - born < 2 * _NEWBORN_SECONDS]:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if role := _role(process, self.folder):
                    may_be_a_child = role == "zygote" and now - self._born[pid] < _NEWBORN_SECONDS
                    self.members[process] = "other" if may_be_a_child else role

    def kill(self) -> None:
        self.find_members()
        for process in self.members:
            kill(process)

    def remove(self) -> None:
        """Blocks until nothing is left."""
        _remove(self.folder)
        os.close(self._lock)


def kill(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        process.kill()


def sweep() -> None:
    """Clears what was left by this user's processes that died without stopping."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}????????"):
        with suppress(OSError):
            lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                if os.fstat(lock).st_uid == os.geteuid():
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _remove(folder)
            finally:
                os.close(lock)


def _new_folder() -> tuple[Path, int]:
    while True:  # another's sweep may take it before it is locked
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
        with suppress(FileNotFoundError):
            lock = os.open(folder, os.O_RDONLY)
            with suppress(OSError):  # where there are no locks, there is no sweeping either
                fcntl.flock(lock, fcntl.LOCK_EX)
            if folder.exists():
                return folder, lock
            os.close(lock)


def _flag(folder: Path) -> str:
    """It does nothing, but is one of the few that Chromium hands down to all its processes."""
    return f"--vmodule={folder.name}=0"


def _role(process: psutil.Process, folder: Path) -> Role | None:
    words = " ".join(process.cmdline()).split()
    if _flag(folder) in words:
        kinds = " ".join(word for word in words if word.startswith(("--type=", "--utility-sub-type=")))
        return next((role for sign, role in _ROLES.items() if sign in kinds), "other")
    if "run-driver" in words and Path(process.environ().get("TMPDIR", "")).name == folder.name:
        return "driver" if process.ppid() == os.getpid() else "other"
    return None


def _remove(folder: Path) -> None:
    deadline = time.monotonic() + _DYING_SECONDS
    # Again and again, since one may start another as it is killed.
    while (left := _running(folder)) and time.monotonic() < deadline:
        for process in left:
            kill(process)
        time.sleep(0.02)
    shutil.rmtree(folder, ignore_errors=True)


def _running(folder: Path) -> list[psutil.Process]:
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if _role(process, folder) and process.uids().real == os.getuid():
                found.append(process)
    return found
