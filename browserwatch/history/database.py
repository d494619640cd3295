"""An open, migrated database that is used from the event loop without blocking it."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Concatenate, ParamSpec, Self, TypeAlias, TypeVar

import peewee
from playhouse.migrations import Runner

from browserwatch.core.errors import UserError
from browserwatch.history import sqlite

P = ParamSpec("P")
T = TypeVar("T")

# What a query is given. The service passes it on, to join several queries in one transaction.
Connection: TypeAlias = peewee.Database

_MIGRATIONS = Path(__file__).with_name("migrations")
_LOCK_POLL_SECONDS = 0.05


class DatabaseError(UserError):
    """The database can't be read or written."""


class Database:
    """Runs queries, which are plain functions of a peewee database, on threads of its own."""

    def __init__(self, path: Path, create: bool = True) -> None:
        """Without `create`, an empty temporary database stands in for one that doesn't exist."""
        self.path = path
        self._cleanup = ExitStack()
        with self._explained():
            if not create and not path.exists():
                path = Path(self._cleanup.enter_context(TemporaryDirectory())) / path.name
            self._db = sqlite.connect(path)
            self._locks = self._cleanup.enter_context(closing(sqlite.FileLocks(path)))
        self._held: set[str] = set()
        # Two threads, so that a long listing never holds up a check's commit.
        self._writer = ThreadPoolExecutor(1, "database-writer")
        self._reader = ThreadPoolExecutor(1, "database-reader")

    async def __aenter__(self) -> Self:
        try:
            async with self.lock("migrations"):
                await self._run(self._writer, self._migrate)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        for thread in (self._reader, self._writer):
            await self._run(thread, self._db.close)
            thread.shutdown()
        self._cleanup.close()

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(self._reader, lambda: query(self._db, *args, **kwargs))

    async def write(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs the query in one transaction."""

        def transaction() -> T:
            with self._db.atomic():
                return query(self._db, *args, **kwargs)

        return await self._run(self._writer, transaction)

    @asynccontextmanager
    async def lock(self, name: str) -> AsyncIterator[None]:
        """Waits until no other task or process that uses this database holds the name."""
        while name in self._held or not self._locks.try_take(name):
            await asyncio.sleep(_LOCK_POLL_SECONDS)
        self._held.add(name)
        try:
            yield
        finally:
            self._held.remove(name)
            self._locks.release(name)

    async def _run(self, thread: ThreadPoolExecutor, work: Callable[[], T]) -> T:
        with self._explained():
            return await asyncio.get_running_loop().run_in_executor(thread, work)

    def _migrate(self) -> None:
        runner = Runner(self._db, str(_MIGRATIONS))
        known = runner.status()
        if any(migration.path is None for migration in known):
            raise DatabaseError(f"{self.path} was written by a newer browserwatch. Upgrade to open it.")
        if not all(migration.applied for migration in known):
            runner.up()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (peewee.DatabaseError, sqlite3.Error, OSError) as error:
            damaged = "malformed" in str(error) or "not a database" in str(error)
            fix = (
                "It was left as it is. Restore a backup, or move it away to start afresh."
                if damaged
                else "Check that its folder can be written and has room, or choose another with --data."
            )
            raise DatabaseError(f"The database {self.path} can't be used: {error}. {fix}") from error
