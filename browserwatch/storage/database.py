"""Opens and migrates the database, and runs its queries without blocking the event loop."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Concatenate, ParamSpec, Self, TypeAlias, TypeVar

import peewee
from playhouse.migrations import Runner

from browserwatch.model.errors import UserError
from browserwatch.model.urls import bare
from browserwatch.storage.backend import Backend, DatabaseError
from browserwatch.storage.locks import Locks
from browserwatch.storage.sqlite import Sqlite

__all__ = ["Connection", "Database", "DatabaseError"]

P = ParamSpec("P")
T = TypeVar("T")

# A query's first argument. One query may pass it to another, so that both run in one transaction.
Connection: TypeAlias = peewee.Database

_MIGRATIONS = Path(__file__).with_name("migrations")


class Database:
    """Runs queries, which are plain functions of a peewee database, on threads of its own."""

    backend: Backend

    def __init__(self, location: Path | str, create: bool = True) -> None:
        """Takes a SQLite path or a PostgreSQL URL.

        Without `create`, a missing file is replaced by an empty temporary one.
        """
        self.location, self._create = location, create
        # For messages: a URL may hold a password.
        self.name = str(location) if isinstance(location, Path) else bare(location)
        self.errors = 0

    @property
    def is_shared(self) -> bool:
        """Returns whether other machines can reach the database, in which case workers do the checks."""
        return isinstance(self.location, str)

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as opened:
            self.backend = self._open_backend(opened)
            opened.push_async_callback(self.backend.close)
            # Two threads, so that a long listing never holds up a check's commit.
            self._writer, self._reader = (opened.enter_context(ThreadPoolExecutor(1, "database")) for _ in range(2))
            opened.push_async_callback(self._disconnect)
            self._locks = Locks(self.backend, self._try_lock)
            opened.callback(asyncio.create_task(self._locks.watch()).cancel)
            async with self.lock("migrations"):
                await self._run(self._writer, self._migrate)
            self._opened = opened.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._opened.aclose()

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs a query that writes nothing, and returns its result."""
        return await self._run(self._reader, lambda: query(self.backend.db, *args, **kwargs))

    async def write(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs a query in one transaction, and returns its result."""

        def transaction() -> T:
            with self.backend.db.atomic():
                return query(self.backend.db, *args, **kwargs)

        return await self._run(self._writer, transaction)

    def lock(
        self, name: str, while_taken: Callable[[], Awaitable[None]] | None = None
    ) -> AbstractAsyncContextManager[None]:
        """Holds a named lock for a block, first waiting until no other task or process holds it."""
        return self._locks.hold(name, while_taken)

    async def is_locked(self, name: str) -> bool:
        """Returns whether any task or process holds the named lock."""
        return await self._locks.is_taken(name)

    def _open_backend(self, opened: AsyncExitStack) -> Backend:
        if isinstance(path := self.location, Path):
            if not self._create and not path.exists():
                path = Path(opened.enter_context(TemporaryDirectory())) / path.name
            return Sqlite(path)
        if not (find_spec("psycopg") and find_spec("procrastinate")):
            raise UserError("PostgreSQL needs an extra. In browserwatch's folder, run `pip install '.[postgresql]'`.")
        from browserwatch.storage.postgres import Postgres

        return Postgres(path)

    async def _try_lock(self, name: str) -> bool:
        with self.translating_errors():
            return await self.backend.try_lock(name)

    async def _disconnect(self) -> None:
        for thread in (self._reader, self._writer):
            await self._run(thread, self.backend.db.close)

    async def _run(self, thread: ThreadPoolExecutor, work: Callable[[], T]) -> T:
        with self.translating_errors():
            return await asyncio.get_running_loop().run_in_executor(thread, work)

    def _migrate(self) -> None:
        runner = Runner(self.backend.db, str(_MIGRATIONS))
        known = runner.status()
        if any(migration.path is None for migration in known):
            raise DatabaseError(f"{self.name} was written by a newer browserwatch. Upgrade to open it.")
        if not all(migration.applied for migration in known):
            runner.up()

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        """Counts the driver's errors in the block, and raises them as DatabaseError."""
        try:
            yield
        except Exception as error:
            if (translated := self.backend.translate_error(error)) is None:
                raise
            self.errors += 1
            raise translated from error
