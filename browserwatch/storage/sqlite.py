"""The SQLite backend."""

import asyncio
import fcntl
import hashlib
import os
import sqlite3
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, cast

import peewee

from browserwatch.storage.backend import DatabaseError
from browserwatch.storage.text import storable_parameters

_PRAGMAS = {"journal_mode": "wal", "synchronous": "full", "journal_size_limit": 16_000_000}
_BUSY_SECONDS = 10


class _Connection(peewee.SqliteDatabase):
    def execute_sql(self, sql: str, params: Any = None) -> Any:
        return cast(Any, super()).execute_sql(sql, params and storable_parameters(params))

    def rollback(self) -> None:
        """Rolls back unless SQLite already has, as on a full disk, where a second error would hide the first."""
        if cast(Any, self).connection().in_transaction:
            super().rollback()


class Sqlite:
    """Implements Backend. Its locks are byte ranges of a second file beside the database."""

    def __init__(self, path: Path) -> None:
        """Creates the file for its owner only, as it holds login sessions. SQLite gives its journal the same mode."""
        self._path = path
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)
            # Each lock is one byte of this file.
            self._locks = os.open(f"{path}-locks", os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise translate_error(path, error) from error
        # A transaction takes the write lock at once: one that asks for it midway would fail instead of waiting.
        self.db: peewee.Database = _Connection(
            str(path), pragmas=_PRAGMAS, timeout=_BUSY_SECONDS, lock_type="IMMEDIATE"
        )

    async def try_lock(self, name: str) -> bool:
        try:
            fcntl.lockf(self._locks, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, _lock_offset(name))
        except (BlockingIOError, PermissionError):
            return False
        return True

    def unlock(self, name: str) -> None:
        fcntl.lockf(self._locks, fcntl.LOCK_UN, 1, _lock_offset(name))

    async def wait_for_lock_loss(self) -> DatabaseError:
        """Never returns, because the kernel keeps a process's locks for as long as it lives."""
        return await asyncio.Future[DatabaseError]()

    def translate_error(self, error: Exception) -> DatabaseError | None:
        return translate_error(self._path, error) if isinstance(error, ERRORS) else None

    def all_rows(self, tables: Iterable[type[peewee.Model]]) -> Generator[Iterable[Sequence[Any]]]:
        with self.db.atomic(lock_type="DEFERRED"):
            for table in tables:
                yield self.db.execute(table.select())

    def insert_all(self, table: type[peewee.Model], rows: Iterable[Sequence[Any]]) -> None:
        fields = table._meta.sorted_fields
        statement, _ = self.db.get_sql_context().sql(table.insert_many([[None] * len(fields)], fields)).query()
        self.db.cursor().executemany(statement, rows)

    async def close(self) -> None:
        os.close(self._locks)


ERRORS = (peewee.DatabaseError, sqlite3.Error, OSError)


def translate_error(path: Path, error: Exception) -> DatabaseError:
    """Returns an error from SQLite or the file system as a DatabaseError that names the fix."""
    message = f"The database {path} can't be used: {getattr(error, 'strerror', None) or error}."
    if "malformed" in str(error) or "not a database" in str(error):
        return DatabaseError(
            f"{message} It is damaged, and was left as it is. Move its folder away, then restore a backup."
        )
    fix = (
        "Another program holds it. End that program's transaction."
        if "locked" in str(error)
        else "Check that its folder can be written and has room, or choose another with --data."
    )
    return DatabaseError(f"{message} {fix}", isinstance(error, peewee.OperationalError | sqlite3.OperationalError))


def check_integrity(db: peewee.Database) -> str:
    """Returns SQLite's description of the first damage that it finds, or `ok`."""
    return str(db.execute_sql("PRAGMA quick_check(1)").fetchone()[0])


def snapshot(source: Path, copy: Path) -> None:
    """Writes a consistent copy of the database to one file, without blocking writers. Raises if it is damaged."""
    copy.touch(mode=0o600)
    with closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro", uri=True)) as connection:
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()  # or damage here is blamed on the copy
        connection.execute("VACUUM INTO ?", [str(copy.absolute())])


def disable_wal(path: Path) -> None:
    """Turns off the write-ahead log, so that the file can be read on a read-only disk."""
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = delete")


def is_locked(path: Path, name: str) -> bool:
    """Returns whether another process holds the named lock, without opening the database."""
    try:
        with Path(f"{path}-locks").open("rb") as locks:
            fcntl.lockf(locks, fcntl.LOCK_SH | fcntl.LOCK_NB, 1, _lock_offset(name))
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _lock_offset(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
