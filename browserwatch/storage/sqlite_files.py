"""Reads and copies SQLite files wherever they lie, and explains why one can't be used."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import peewee

from browserwatch.storage.backend import DatabaseError

ERRORS = (peewee.DatabaseError, sqlite3.Error, OSError)
# SQLite needs this much for the files that it keeps beside a database, even to read it in the usual way.
_MIN_FREE_BYTES = 64_000
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def why_unwritable(path: Path) -> str | None:
    """Returns a sentence on why the file can't be written or created, and one on the fix. Returns None if it can."""
    path = path.absolute()
    folder = next(one for one in path.parents if os.path.isdir(one))  # noqa: PTH112 (never raises)
    disk = os.statvfs(folder)
    if disk.f_flag & os.ST_RDONLY:
        return "Its disk is read-only. Mount it for writing"
    for one in (folder, path, beside(path, "locks")):
        if os.access(one, os.F_OK) and not os.access(one, os.W_OK):
            return f"This user may not write to {one}. Change its owner or mode"
    free_blocks = disk.f_bfree if os.geteuid() == 0 else disk.f_bavail
    if disk.f_blocks and free_blocks * disk.f_frsize < _MIN_FREE_BYTES:
        return "Its disk is full. Make room"
    return None


def beside(path: Path, suffix: str) -> Path:
    """Returns the path of a database's `wal`, `shm` or `locks` file."""
    return Path(f"{path}-{suffix}")


def read_only_options(path: Path) -> tuple[str, dict[str, str]]:
    """Returns the URI and the pragmas that read a database, its write-ahead log included, on any disk.

    SQLite usually creates the log and its shared index even to read. Where it can't, and one is missing, no writer
    has the database open, so they aren't needed: https://www.sqlite.org/wal.html#read_only_databases
    """
    path = path.resolve()
    uri = f"{path.as_uri()}?mode=ro"
    if not why_unwritable(path):
        return uri, {}
    if not beside(path, "wal").exists():
        return f"{uri}&immutable=1", {}
    if not beside(path, "shm").exists():
        return f"{uri}&vfs=unix-none", {"locking_mode": "exclusive"}  # keeps the index in memory
    return uri, {}


def snapshot(source: Path, copy: Path) -> None:
    """Writes a consistent copy of a database to one file, without blocking writers. Raises DatabaseError."""
    try:
        uri, pragmas = read_only_options(source)
        with closing(peewee.SqliteDatabase(uri, uri=True, pragmas=pragmas)) as db:
            db.get_tables()  # so that an error in opening the source isn't blamed on the copy
            copy_open_database(db, copy)
    except ERRORS as error:
        raise translate_error(source, error, writing=False) from error


def copy_open_database(db: peewee.Database, copy: Path) -> None:
    """Writes the database to a new file that only its owner may read. Raises DatabaseError if that can't be written."""
    try:
        copy.touch(mode=0o600)
        db.execute_sql("VACUUM INTO ?", [str(copy.absolute())])
    except ERRORS as error:
        if _result_code(error) in _DAMAGED:
            raise
        # The copy is made in a temporary folder, whose own name would mean nothing to the reader.
        raise DatabaseError(
            f"A copy of the database can't be written in {copy.absolute().parent.parent}: {_describe(error)}. "
            "Make room there, or choose another place.",
            is_transient=True,
        ) from error


def disable_wal(path: Path) -> None:
    """Turns off the write-ahead log, so that the database is a single file."""
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = delete")


def translate_error(path: Path, error: Exception, writing: bool = True) -> DatabaseError:
    """Returns an error from SQLite or the file system as a DatabaseError that names the cause and the fix."""
    code, message = _result_code(error), f"The database {path} can't be used: {_describe(error)}."
    if code in _DAMAGED:
        return DatabaseError(
            f"{message} It is damaged, and was left as it is. Move its folder away, then restore a backup."
        )
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return DatabaseError(f"{message} Another program holds it. End that program's transaction.", is_transient=True)
    if code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_TOOBIG, sqlite3.SQLITE_MISMATCH):
        return DatabaseError(f"The database {path} refused a statement: {_describe(error)}.")
    if not writing and not os.access(path, os.R_OK):
        return DatabaseError(f"This user may not read the database {path}. Run the command as its owner.")
    if writing and (cause := why_unwritable(path)):
        message = f"The database {path} can't be written. {cause}, or choose another folder with --data."
    else:
        message += " Check that its disk works and has room, or choose another folder with --data."
    return DatabaseError(message, isinstance(error, peewee.OperationalError | sqlite3.OperationalError))


def _result_code(error: Exception) -> int | None:
    """Returns SQLite's primary result code, which is the low byte of the extended one."""
    while hasattr(error, "orig"):  # peewee wraps the driver's error, and wraps it again when connecting
        error = error.orig
    return error.sqlite_errorcode & 0xFF if hasattr(error, "sqlite_errorcode") else None


def _describe(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)
