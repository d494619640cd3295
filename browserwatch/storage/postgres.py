"""The PostgreSQL backend."""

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
from browserwatch.storage.text import storable_parameters

# A server that has vanished is noticed in seconds, where TCP would take a quarter of an hour.
CONNECTION_OPTIONS: dict[str, Any] = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 20_000,
    "client_encoding": "UTF8",
    "fallback_application_name": "browserwatch",
}
_MIN_SERVER_VERSION = 14
# The server releases the locks of a process that is silent this long. A process that can't reach it stops sooner.
_SESSION_TIMEOUT_SECONDS = 20
_PING_INTERVAL_SECONDS, _PING_TIMEOUT_SECONDS = 2, 12


class _Connection(peewee.PostgresqlDatabase):
    def _initialize_connection(self, connection: psycopg.Connection) -> None:
        encoding = connection.info.parameter_status("server_encoding")
        if connection.info.server_version < _MIN_SERVER_VERSION * 10_000 or encoding != "UTF8":
            raise DatabaseError(
                f"The database must be PostgreSQL {_MIN_SERVER_VERSION} or later, with the encoding UTF8."
            )
        connection.execute(
            f"SET idle_in_transaction_session_timeout = '{_SESSION_TIMEOUT_SECONDS}s'; SET lock_timeout = '30s'"
        )

    def execute_sql(self, sql: str, params: Any = None) -> Any:
        return self._reconnecting(super().execute_sql, sql, params and storable_parameters(params))

    def begin(self, isolation_level: Any = None) -> None:
        self._reconnecting(super().begin, isolation_level)

    def _reconnecting(self, send: Callable[..., Any], *arguments: Any) -> Any:
        """Calls `send`, and calls it again on a new connection if the server had closed the idle one.

        This is safe because it happens only outside a transaction, where nothing is written.
        """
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
        connection.execute(f"SET idle_session_timeout = '{_SESSION_TIMEOUT_SECONDS}s'")

    def _reconnecting(self, send: Callable[..., Any], *arguments: Any) -> Any:
        """Never reconnects, because a new session would hide that the locks were lost."""
        return send(*arguments)


class Postgres:
    """Implements Backend. Its advisory locks have their own connection and thread, so they are taken in order."""

    def __init__(self, url: str) -> None:
        self._url = url
        self.db: peewee.Database = _Connection(url, prefer_psycopg3=True, **CONNECTION_OPTIONS)
        self._locks = _LockConnection(url, prefer_psycopg3=True, **CONNECTION_OPTIONS)
        self._lock_thread = ThreadPoolExecutor(1, "database-locks")

    def mark_ready(self) -> None:
        pass

    def ensure_ready(self) -> None:
        """Never raises: the server ends every connection to a database that is dropped."""

    def reopen(self) -> None:
        pass

    async def try_lock(self, name: str) -> bool:
        return bool(await self._query_lock_session("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", name))

    def unlock(self, name: str) -> None:
        def unlock() -> None:
            if not self._locks.is_closed():
                self._locks.execute_sql("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", [name])

        self._lock_thread.submit(unlock)  # if it fails, the session has ended, and the lock with it

    async def wait_for_lock_loss(self) -> DatabaseError:
        try:
            while True:
                await asyncio.sleep(_PING_INTERVAL_SECONDS)
                await asyncio.wait_for(self._query_lock_session("SELECT %s", "alive"), _PING_TIMEOUT_SECONDS)
        except (TimeoutError, DatabaseError, peewee.PeeweeException) as error:
            self._lock_thread.submit(self._locks.close)
            return translate_error(self._url, error)

    def translate_error(self, error: Exception) -> DatabaseError | None:
        is_database_error = isinstance(error, peewee.DatabaseError | peewee.InterfaceError | psycopg.Error)
        return translate_error(self._url, error) if is_database_error else None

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
                copy.write_row(storable_parameters(row))
        if table._meta.auto_increment:
            self.db.execute_sql(f"SELECT setval(pg_get_serial_sequence(%s, 'id'), MAX(id)) FROM \"{name}\"", [name])

    async def close(self) -> None:
        with suppress(peewee.PeeweeException):
            await asyncio.wrap_future(self._lock_thread.submit(self._locks.close))
        self._lock_thread.shutdown()

    async def _query_lock_session(self, statement: str, parameter: str) -> Any:
        result = self._lock_thread.submit(lambda: self._locks.execute_sql(statement, [parameter]).fetchone()[0])
        return await asyncio.wrap_future(result)


def translate_error(url: str, error: BaseException) -> DatabaseError:
    """Returns a driver's error as a DatabaseError that names the server without its password."""
    message = one_line(str(error).partition("\n")[0], 300).rstrip(".") or "it doesn't answer"
    return DatabaseError(
        f"The database {bare(url)} can't be used: {message}. Check that the server is up and has room, and check "
        "`database`.",
        _is_transient(error),
    )


def _is_transient(error: BaseException) -> bool:
    """Returns whether the error comes from the server's condition, so that the same statement may work later."""
    cause = getattr(error, "orig", error)
    if isinstance(cause, psycopg.errors.ProgramLimitExceeded):
        return False
    lost_connection = peewee.OperationalError | peewee.InterfaceError | psycopg.OperationalError | TimeoutError
    return isinstance(error, lost_connection) or isinstance(cause, psycopg.errors.ReadOnlySqlTransaction)
