"""All that is particular to SQLite."""

import fcntl
import hashlib
import os
from pathlib import Path

from peewee import Database, SqliteDatabase

_PRAGMAS = {"journal_mode": "wal", "synchronous": "full", "journal_size_limit": 16_000_000}
_BUSY_SECONDS = 30


def connect(path: Path) -> SqliteDatabase:
    """The file holds sign-ins, so only its owner may read it. SQLite gives its journal the same mode."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    # A transaction takes the write lock at once: one that asks for it midway would fail instead of waiting.
    return SqliteDatabase(str(path), pragmas=_PRAGMAS, timeout=_BUSY_SECONDS, lock_type="IMMEDIATE")


def first_damage(db: Database) -> str:
    """`ok` if there is none."""
    return str(db.execute_sql("PRAGMA quick_check(1)").fetchone()[0])


class FileLocks:
    """Named locks between processes, as single bytes of one file. A process that dies loses its locks at once."""

    def __init__(self, database: Path) -> None:
        self._file = os.open(f"{database}-locks", os.O_RDWR | os.O_CREAT, 0o600)

    def try_take(self, name: str) -> bool:
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, _offset(name))
        except (BlockingIOError, PermissionError):
            return False
        return True

    def release(self, name: str) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_UN, 1, _offset(name))

    def close(self) -> None:
        os.close(self._file)


def _offset(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
