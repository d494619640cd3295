"""Recognises a configuration file that may be only half written.

The first part of a YAML file is often valid by itself, and looks just like an edit that deleted the rest. So a file
that seems to stop short is used only once it has stayed unchanged for a while.
"""

import json
import logging
import stat
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

from browserwatch.config.load import MAX_BYTES

log = logging.getLogger(__name__)

T = TypeVar("T")

WAIT_SECONDS = 10.0
_POLL_SECONDS = 0.1


class Outline(NamedTuple):
    """Enough of a file to tell where another version of it stops, without its text."""

    # A checksum of each line together with the one before it. Blank lines and comments are left out.
    lines: list[int]
    ends_mid_line: bool


def outline_of(path: Path) -> Outline:
    """Returns the file's outline. That of an unreadable file is empty."""
    text = b""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= MAX_BYTES:  # reading a pipe would use it up
            text = path.read_bytes()
    lines = [line for line in text.splitlines(keepends=True) if line.strip() and not line.lstrip().startswith(b"#")]
    checksums = [zlib.crc32(before + line.rstrip()) for before, line in pairwise([b"", *lines])]
    return Outline(checksums, bool(lines) and not lines[-1].endswith(b"\n"))


def looks_truncated(new: Outline, old: Outline) -> bool:
    """Returns whether `new` stops at a place where `old` went on, whatever was edited before that place."""
    if new.lines == old.lines[: len(new.lines)]:
        return len(new.lines) < len(old.lines)
    if not old.lines:
        return False
    if new.ends_mid_line and not old.ends_mid_line:
        return True
    if new.lines[-1] == old.lines[-1]:
        return False
    if new.ends_mid_line:  # its author ends files that way, so a new last line may be an ordinary edit
        return len(new.lines) < 2 or new.lines[-2] in old.lines[:-2]
    return new.lines[-1] in old.lines


def signature_of(path: Path) -> tuple[int, ...] | None:
    """Returns something that changes whenever the file is written or replaced, or None if it is no regular file."""
    try:
        status = path.stat()
    except OSError:
        return None
    signature = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return signature if stat.S_ISREG(status.st_mode) else None


def log_wait(path: Path) -> None:
    log.info("%s stops earlier than it did. Waiting up to %d s, in case it is still being written.", path, WAIT_SECONDS)


def load_when_whole(path: Path, outline_file: Path, load: Callable[[Path], T]) -> T:
    """Calls `load` once the file seems whole, for a command that has no memory of it but `outline_file`.

    1. Wait while the file looks truncated and was written within the last `WAIT_SECONDS`.
    2. Load it, and start again if it was written meanwhile.
    3. Save its outline for the next time.
    """
    old = Outline([], False)
    with suppress(OSError, ValueError, TypeError):
        old = Outline(*json.loads(outline_file.read_bytes()))
    while True:
        signature, outline = signature_of(path), outline_of(path)
        if signature and looks_truncated(outline, old):
            _wait_for_writer(path, signature)
        if signature_of(path) == signature:
            loaded = load(path)
            if signature_of(path) == signature:
                break
    if outline != old:
        with suppress(OSError):  # opening the database will report a folder that can't be written
            outline_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            outline_file.touch(mode=0o600)
            outline_file.write_text(json.dumps(outline))
    return loaded


def _wait_for_writer(path: Path, signature: tuple[int, ...]) -> None:
    age = max(0.0, time.time() - signature[-1] / 1e9)
    if age < WAIT_SECONDS:
        log_wait(path)
    deadline = time.monotonic() + WAIT_SECONDS - age
    while time.monotonic() < deadline and signature_of(path) == signature:
        time.sleep(_POLL_SECONDS)
