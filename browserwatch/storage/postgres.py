"""All that is particular to PostgreSQL."""

import asyncio
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import peewee
import psycopg

from browserwatch.model.text import one_line
from browserwatch.model.urls import bare
from browserwatch.storage.backend import DatabaseError

# A server that has vanished is noticed in seconds, where TCP would take a quarter of an hour.
CONNECTING: dict[str, Any] = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 20_000,
    "client_encoding": "UTF8",
    "fallback_application_name": "browserwatch",
}
_OLDEST_SERVER = 14
# The server takes the locks from a process that is silent this long. A process that is merely cut off gives up sooner.
_SILENCE_SECONDS = 20
_PING_EVERY_SECONDS, _PING_SECONDS = 2, 12


class _Connection(peewee.PostgresqlDatabase):
    def _initialize_connection(self, connection: psycopg.Connection) -> None:
        encoding = connection.info.parameter_status("server_encoding")
        if connection.info.server_version < _OLDEST_SERVER * 10_000 or encoding != "UTF8":
            raise DatabaseError(f"The database must be PostgreSQL {_OLDEST_SERVER} or later, with the encoding UTF8.")
        connection.execute(f"SET idle_in_transaction_session_timeout = '{_SILENCE_SECONDS}s'; SET lock_timeout = '30s'")

    def execute_sql(self, sql: str, params: Any = None) -> Any:
        return self._reconnecting(super().execute_sql, sql, params and _without_nul(params))

    def begin(self, isolation_level: Any = None) -> None:
        self._reconnecting(super().begin, isolation_level)

    def _reconnecting(self, send: Callable[..., Any], *arguments: Any) -> Any:
        """The server may have closed an idle connection. Outside a transaction nothing is written, so it is safe."""
        try:
            return send(*arguments)
        except peewee.OperationalError:
            if self.is_closed() or self.in_transaction() or self.is_connection_usable():
                raise
        self.close()
        return send(*arguments)


class _LockConnection(_Connection):
    def _initialize_connection(self, connection: psycopg.Connection) -> None:
        super()._initialize_connection(connection)
        connection.execute(f"SET idle_session_timeout = '{_SILENCE_SECONDS}s'")

    def _reconnecting(self, send: Callable[..., Any], *arguments: Any) -> Any:
        """A new session would hide that the locks have gone."""
        return send(*arguments)


class Postgres:
    """Its locks are advisory ones, on a connection and a thread of their own, which keeps their order."""

    def __init__(self, url: str) -> None:
        self._url = url
        self.db: peewee.Database = _Connection(url, prefer_psycopg3=True, **CONNECTING)
        self._locks = _LockConnection(url, prefer_psycopg3=True, **CONNECTING)
        self._locker = ThreadPoolExecutor(1, "database-locks")

    async def try_lock(self, name: str) -> bool:
        return bool(await self._ask("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", name))

    def unlock(self, name: str) -> None:
        def unlock() -> None:
            if not self._locks.is_closed():
                self._locks.execute_sql("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", [name])

        self._locker.submit(unlock)  # if it fails, the session has ended, and the lock with it

    async def locks_lost(self) -> DatabaseError:
        try:
            while True:
                await asyncio.sleep(_PING_EVERY_SECONDS)
                await asyncio.wait_for(self._ask("SELECT %s", "alive"), _PING_SECONDS)
        except (TimeoutError, DatabaseError, peewee.PeeweeException) as error:
            self._locker.submit(self._locks.close)
            return explain(self._url, error)

    def explain(self, error: Exception) -> DatabaseError | None:
        is_ours = isinstance(error, peewee.DatabaseError | peewee.InterfaceError | psycopg.Error)
        return explain(self._url, error) if is_ours else None

    def all_rows(self, tables: Iterable[type[peewee.Model]]) -> Generator[Iterable[Sequence[Any]]]:
        with self.db.atomic(isolation_level="REPEATABLE READ"):
            for table in tables:
                statement, _ = self.db.get_sql_context().sql(table.select()).query()
                yield self.db.cursor().stream(statement)

    def insert_all(self, table: type[peewee.Model], rows: Iterable[Sequence[Any]]) -> None:
        name, fields = table._meta.table_name, table._meta.sorted_fields
        # Given as text, a boolean may be 0 or 1, as SQLite has it.
        columns = ", ".join(f'"{field.column_name}"' for field in fields)
        with self.db.cursor().copy(f'COPY "{name}" ({columns}) FROM STDIN') as copy:
            for row in rows:
                copy.write_row(_without_nul(row))
        if table._meta.auto_increment:
            self.db.execute_sql(f"SELECT setval(pg_get_serial_sequence(%s, 'id'), MAX(id)) FROM \"{name}\"", [name])

    async def close(self) -> None:
        with suppress(peewee.PeeweeException):
            await asyncio.wrap_future(self._locker.submit(self._locks.close))
        self._locker.shutdown()

    async def _ask(self, question: str, parameter: str) -> Any:
        asking = self._locker.submit(lambda: self._locks.execute_sql(question, [parameter]).fetchone()[0])
        return await asyncio.wrap_future(asking)


def explain(url: str, error: BaseException) -> DatabaseError:
    said = one_line(str(error).partition("\n")[0], 300).rstrip(".") or "it doesn't answer"
    passing = peewee.OperationalError, peewee.InterfaceError, psycopg.OperationalError, TimeoutError
    return DatabaseError(
        f"The database {bare(url)} can't be used: {said}. Check that the server is up and has room, and check "
        "`database`.",
        isinstance(error, passing),
    )


def _without_nul(values: Sequence[Any]) -> list[Any]:
    """PostgreSQL's text can't hold that character. Readings are JSON, which escapes it, but a message may have one."""
    return [value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in values]
