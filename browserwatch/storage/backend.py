"""What SQLite and PostgreSQL must each provide, beyond what peewee hides."""

from collections.abc import Generator, Iterable, Sequence
from typing import Any, Protocol

import peewee

from browserwatch.model.errors import UserError


class DatabaseError(UserError):
    """The database can't be read or written."""

    def __init__(self, message: str, may_pass: bool = False) -> None:
        super().__init__(message)
        # As with a full disk or a server that is restarting, unlike damage.
        self.may_pass = may_pass


class Backend(Protocol):
    db: peewee.Database

    async def try_lock(self, name: str) -> bool:
        """A lock between processes. One that dies loses its locks."""

    def unlock(self, name: str) -> None:
        """Does nothing if this process doesn't hold it."""

    async def locks_lost(self) -> DatabaseError:
        """Returns why, once other processes may be able to take this one's locks."""

    def explain(self, error: Exception) -> DatabaseError | None:
        """None if the error is not the database's."""

    def all_rows(self, tables: Iterable[type[peewee.Model]]) -> Generator[Iterable[Sequence[Any]]]:
        """Each table's in turn, as they all were at one moment, without holding them in memory."""

    def insert_all(self, table: type[peewee.Model], rows: Iterable[Sequence[Any]]) -> None:
        """Whole rows with their ids, in the order of the model's fields."""

    async def close(self) -> None: ...
