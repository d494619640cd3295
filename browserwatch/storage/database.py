"""An open, migrated database that is used from the event loop without blocking it."""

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

# What a query is given. The service passes it on, to join several queries in one transaction.
Connection: TypeAlias = peewee.Database

_MIGRATIONS = Path(__file__).with_name("migrations")


class Database:
    """Runs queries, which are plain functions of a peewee database, on threads of its own."""

    engine: Backend

    def __init__(self, location: Path | str, create: bool = True) -> None:
        """A SQLite file or a PostgreSQL URL. Without `create`, a temporary file stands in for one that is missing."""
        self.location, self._create = location, create
        # For messages: a URL may hold a password.
        self.name = str(location) if isinstance(location, Path) else bare(location)
        self.errors = 0

    @property
    def is_shared(self) -> bool:
        """Whether other machines can reach it, so that workers do the checks."""
        return isinstance(self.location, str)

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as opened:
            self.engine = self._engine(opened)
            opened.push_async_callback(self.engine.close)
            # Two threads, so that a long listing never holds up a check's commit.
            self._writer, self._reader = (opened.enter_context(ThreadPoolExecutor(1, "database")) for _ in range(2))
            opened.push_async_callback(self._disconnect)
            self._locks = Locks(self.engine, self._try_lock)
            opened.callback(asyncio.create_task(self._locks.watch()).cancel)
            async with self.lock("migrations"):
                await self._run(self._writer, self._migrate)
            self._opened = opened.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._opened.aclose()

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(self._reader, lambda: query(self.engine.db, *args, **kwargs))

    async def write(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs the query in one transaction."""

        def transaction() -> T:
            with self.engine.db.atomic():
                return query(self.engine.db, *args, **kwargs)

        return await self._run(self._writer, transaction)

    def lock(
        self, name: str, while_taken: Callable[[], Awaitable[None]] | None = None
    ) -> AbstractAsyncContextManager[None]:
        """Waits until no other task or process that uses this database holds the name."""
        return self._locks.hold(name, while_taken)

    async def is_locked(self, name: str) -> bool:
        return await self._locks.is_taken(name)

    def _engine(self, opened: AsyncExitStack) -> Backend:
        if isinstance(path := self.location, Path):
            if not self._create and not path.exists():
                path = Path(opened.enter_context(TemporaryDirectory())) / path.name
            return Sqlite(path)
        if not (find_spec("psycopg") and find_spec("procrastinate")):
            raise UserError("PostgreSQL needs an extra. In browserwatch's folder, run `pip install '.[postgresql]'`.")
        from browserwatch.storage.postgres import Postgres

        return Postgres(path)

    async def _try_lock(self, name: str) -> bool:
        with self.explained():
            return await self.engine.try_lock(name)

    async def _disconnect(self) -> None:
        for thread in (self._reader, self._writer):
            await self._run(thread, self.engine.db.close)

    async def _run(self, thread: ThreadPoolExecutor, work: Callable[[], T]) -> T:
        with self.explained():
            return await asyncio.get_running_loop().run_in_executor(thread, work)

    def _migrate(self) -> None:
        runner = Runner(self.engine.db, str(_MIGRATIONS))
        known = runner.status()
        if any(migration.path is None for migration in known):
            raise DatabaseError(f"{self.name} was written by a newer browserwatch. Upgrade to open it.")
        if not all(migration.applied for migration in known):
            runner.up()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if (in_words := self.engine.explain(error)) is None:
                raise
            self.errors += 1
            raise in_words from error
