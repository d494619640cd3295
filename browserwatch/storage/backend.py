"""The interface that the SQLite and PostgreSQL backends implement, for what peewee doesn't cover."""

from collections.abc import Generator, Iterable, Sequence
from typing import Any, Protocol

import peewee

from browserwatch.model.errors import UserError


class DatabaseError(UserError):
    """The database can't be read or written."""

    def __init__(self, message: str, is_transient: bool = False) -> None:
        super().__init__(message)
        # Whether trying again later may succeed: true of a full disk or a restarting server, false of a damaged file.
        self.is_transient = is_transient


class RecordError(DatabaseError):
    """One record can't be read or written. The database itself works, so this is no outage."""


class Backend(Protocol):
    """One kind of database: its connection, its locks, its errors and its bulk copying."""

    db: peewee.Database

    def mark_ready(self) -> None:
        """Records that the database is open and migrated."""

    def ensure_ready(self) -> None:
        """Raises DatabaseError if what is open is no longer the database at this location."""

    def reopen(self) -> None:
        """Prepares for connecting to the database that is now at this location, after `ensure_ready` has raised."""

    async def try_lock(self, name: str) -> bool:
        """Takes a lock between processes if it is free, and returns whether it did. A dead process loses its locks."""

    def unlock(self, name: str) -> None:
        """Releases a lock. Does nothing if this process doesn't hold it."""

    async def wait_for_lock_loss(self) -> DatabaseError:
        """Waits until this process may have lost its locks, and returns the cause."""

    def translate_error(self, error: Exception) -> DatabaseError | None:
        """Returns the error with its cause and fix in plain words, or None if it isn't a database error."""

    def all_rows(self, tables: Iterable[type[peewee.Model]]) -> Generator[Iterable[Sequence[Any]]]:
        """Streams each table's rows, all from one consistent snapshot."""

    def insert_all(self, table: type[peewee.Model], rows: Iterable[Sequence[Any]]) -> None:
        """Inserts whole rows, ids included, whose values are in the order of the model's fields."""

    async def close(self) -> None:
        """Closes what the backend opened for its locks."""
