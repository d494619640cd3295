"""Opens and migrates the database, and runs its queries without blocking the event loop."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AsyncExitStack, closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Concatenate, ParamSpec, Self, TypeAlias, TypeVar

import peewee
from playhouse.migrations import Runner

from browserwatch.model.errors import UserError
from browserwatch.model.urls import bare
from browserwatch.storage import sqlite_files
from browserwatch.storage.backend import Backend, DatabaseError
from browserwatch.storage.locks import Locks
from browserwatch.storage.sqlite import ReadOnlySqlite, Sqlite

__all__ = ["Connection", "Database", "DatabaseError"]

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

# A query's first argument. One query may pass it to another, so that both run in one transaction.
Connection: TypeAlias = peewee.Database

_MIGRATIONS = Path(__file__).with_name("migrations")
# How long whoever is moving the database's files gets to finish, and the pause between attempts to open it again.
_REOPEN_SECONDS = 2


class Database:
    """Runs queries, which are plain functions of a peewee database, on threads of its own."""

    backend: Backend

    def __init__(self, location: Path | str, create: bool = True) -> None:
        """Takes a SQLite path or a PostgreSQL URL.

        Without `create`, a missing file is replaced by an empty temporary one, and a file that can't be written is
        opened for reading only.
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
            self.backend = await self._open_backend(opened)
            opened.push_async_callback(self.backend.close)
            # Two threads, so that a long listing never holds up a check's commit.
            self._writer, self._reader = (opened.enter_context(ThreadPoolExecutor(1, "database")) for _ in range(2))
            opened.push_async_callback(self._disconnect)
            self._locks = Locks(self.backend, self._try_lock)
            await self._migrate()
            opened.callback(asyncio.create_task(self._watch()).cancel)
            self._opened = opened.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._opened.aclose()

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs a query that writes nothing, and returns its result."""

        def select() -> T:
            self.backend.ensure_ready()
            return query(self.backend.db, *args, **kwargs)

        return await self._run(self._reader, select)

    async def write(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs a query in one transaction, and returns its result."""

        def transaction() -> T:
            self.backend.ensure_ready()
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

    async def _open_backend(self, opened: AsyncExitStack) -> Backend:
        if isinstance(path := self.location, Path):
            return Sqlite(path) if self._create else await _open_without_creating(path, opened)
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

    async def _migrate(self) -> None:
        def migrate() -> None:
            if _needs_migration(self.backend.db, self.name):
                Runner(self.backend.db, str(_MIGRATIONS)).up()
            self.backend.mark_ready()

        async with self.lock("migrations"):
            await self._run(self._writer, migrate)

    async def _watch(self) -> None:
        """Interrupts the holders of lost locks, and reopens a database whose files were swapped, until cancelled."""
        while True:
            self._locks.interrupt_holders(cause := await self.backend.wait_for_lock_loss())
            try:
                self.backend.ensure_ready()
            except DatabaseError:
                await self._reopen(cause)

    async def _reopen(self, cause: DatabaseError) -> None:
        logged = set[str]()
        while True:
            await asyncio.sleep(_REOPEN_SECONDS)
            try:
                await self._run(self._reader, self.backend.db.close)
                await self._run(self._writer, self.backend.reopen)
                self._locks.interrupt_holders(cause)  # a lock that was taken meanwhile may be in the old file
                return await self._migrate()
            except DatabaseError as error:
                if str(error) not in logged:
                    logged.add(str(error))
                    log.error("%s", error)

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


async def _open_without_creating(path: Path, opened: AsyncExitStack) -> Backend:
    """Opens a SQLite file for a command that mainly reads. One that is old and can't be written is read from a copy."""
    try:
        if not path.exists():
            return Sqlite(Path(opened.enter_context(TemporaryDirectory()), path.name))
        if not sqlite_files.why_unwritable(path):
            return Sqlite(path)
        backend = ReadOnlySqlite(path)
        with closing(backend.db):
            if not _needs_migration(backend.db, str(path)):
                return backend
        copy = Path(opened.enter_context(TemporaryDirectory()), path.name)
    except sqlite_files.ERRORS as error:
        raise sqlite_files.translate_error(path, error, writing=False) from error
    await asyncio.to_thread(sqlite_files.snapshot, path, copy)
    async with Database(copy):
        return ReadOnlySqlite(path, copy)


def _needs_migration(db: Connection, name: str) -> bool:
    known = Runner(db, str(_MIGRATIONS)).status()
    if any(migration.path is None for migration in known):
        raise DatabaseError(f"{name} was written by a newer browserwatch. Upgrade to open it.")
    return not all(migration.applied for migration in known)
