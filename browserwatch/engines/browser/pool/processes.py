"""Finds and removes the processes and temporary files of one driver and its browser, even if they are frozen."""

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
# Between fork and exec, a new process shows its parent's command line.
_EXEC_SECONDS = 1.5
_KILL_SECONDS = 3


class ProcessGroup:
    """A temporary folder, and the processes that carry its name in their command line or environment.

    The folder is locked for as long as its owner lives, which is how `remove_orphans` tells what was left behind.
    """

    def __init__(self) -> None:
        self.folder, self._lock = _new_folder()
        self.flag = _flag(self.folder)
        self.members: dict[psutil.Process, Role] = {}
        self._first_seen = dict.fromkeys(psutil.pids(), -_EXEC_SECONDS)

    def find_members(self) -> None:
        """Adds the group's new processes to `members`. Only recently started processes are examined."""
        now = time.monotonic()
        self._first_seen = {pid: self._first_seen.get(pid, now) for pid in psutil.pids()}
        for pid in [pid for pid, seen_at in self._first_seen.items() if now - seen_at < 2 * _EXEC_SECONDS]:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if role := _role(process, self.folder):
                    may_be_a_child = role == "zygote" and now - self._first_seen[pid] < _EXEC_SECONDS
                    self.members[process] = "other" if may_be_a_child else role

    def kill(self) -> None:
        self.find_members()
        for process in self.members:
            kill(process)

    def remove(self) -> None:
        """Kills the processes and deletes the folder, blocking until they are gone."""
        _remove(self.folder)
        os.close(self._lock)


def kill(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        process.kill()


def remove_orphans() -> None:
    """Removes the browsers and folders of this user's browserwatch processes that died without cleaning up."""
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
    while True:  # another process may remove it as an orphan before it is locked
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
        with suppress(FileNotFoundError):
            lock = os.open(folder, os.O_RDONLY)
            with suppress(OSError):  # on a file system without locks, orphans are not removed either
                fcntl.flock(lock, fcntl.LOCK_EX)
            if folder.exists():
                return folder, lock
            os.close(lock)


def _flag(folder: Path) -> str:
    """Returns a flag that has no effect, but is one of the few that Chromium passes on to all its processes."""
    return f"--vmodule={folder.name}=0"


def _role(process: psutil.Process, folder: Path) -> Role | None:
    words = " ".join(process.cmdline()).split()
    if _flag(folder) in words:
        kinds = " ".join(word for word in words if word.startswith(("--type=", "--utility-sub-type=")))
        return next((role for marker, role in _ROLES.items() if marker in kinds), "other")
    if "run-driver" in words and Path(process.environ().get("TMPDIR", "")).name == folder.name:
        return "driver" if process.ppid() == os.getpid() else "other"
    return None


def _remove(folder: Path) -> None:
    deadline = time.monotonic() + _KILL_SECONDS
    # A process may start another just as it is killed, so this repeats.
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
