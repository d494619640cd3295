"""The queue between `run` and its workers, built on procrastinate. A job holds only monitors' names and digests."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import procrastinate
import psycopg
from procrastinate.exceptions import ConnectorException, NoResult
from procrastinate.jobs import Job as QueuedJob
from procrastinate.jobs import Status
from procrastinate.manager import JobManager
from procrastinate.schema import SchemaManager

from browserwatch.storage import postgres
from browserwatch.storage.database import Connection, Database, DatabaseError

# Each engine has its own queue, since a worker can run many more HTTP fetches at once than renderings.
ENGINES = ("browser", "http")
_TASK = "check"
_HEARTBEAT_SECONDS, _DEAD_SECONDS = 2, 12
# Workers must poll, because no notification is sent when a job's lock becomes free.
_POLL_SECONDS = 0.5
_STOP_SECONDS = 3

# These libraries log every job and reconnection, with tracebacks. The errors that matter are also raised.
for _library in ("procrastinate", "psycopg"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)

# A digest of each monitor's settings, by its name.
Versions = dict[str, str]


@dataclass(frozen=True, slots=True)
class Job:
    """A request to check one group of monitors."""

    engine: str
    versions: Versions
    # Jobs with the same lock run one at a time.
    lock: str


@dataclass(frozen=True, slots=True)
class WorkerStats:
    workers: int
    # The number of jobs in progress, by engine.
    running: dict[str, int]


class JobQueue:
    """The operations that `run` performs on the queue."""

    def __init__(self, app: procrastinate.App) -> None:
        self._jobs, self._sql = app.job_manager, app.connector

    async def put(self, jobs: Sequence[Job]) -> list[int]:
        """Queues the jobs, and returns their ids."""
        queued = [
            QueuedJob(
                queue=job.engine,
                lock=job.lock,
                queueing_lock=None,
                task_name=_TASK,
                task_kwargs={"versions": {**job.versions}},
            )
            for job in jobs
        ]
        return [job.id or 0 for job in await self._jobs.batch_defer_jobs_async(queued)] if jobs else []

    async def pop_finished(self) -> dict[int, bool]:
        """Deletes the jobs that have ended, and returns whether each succeeded, by id."""
        rows = await self._sql.execute_query_all_async(
            "DELETE FROM procrastinate_jobs WHERE status NOT IN ('todo', 'doing') RETURNING id, status"
        )
        return {row["id"]: row["status"] == Status.SUCCEEDED.value for row in rows}

    async def cancel_waiting(self) -> None:
        await self._sql.execute_query_async("UPDATE procrastinate_jobs SET status = 'cancelled' WHERE status = 'todo'")

    async def worker_stats(self) -> WorkerStats:
        """Fails the jobs of dead workers, then counts the live workers and their jobs."""
        await self._jobs.prune_stalled_workers(_DEAD_SECONDS)
        await self._sql.execute_query_async(
            "UPDATE procrastinate_jobs SET status = 'failed' WHERE status = 'doing' AND worker_id IS NULL"
        )
        registered = await self._sql.execute_query_one_async("SELECT count(*) FROM procrastinate_workers")
        running = await self._sql.execute_query_all_async(
            "SELECT queue_name, count(*) FROM procrastinate_jobs WHERE status = 'doing' GROUP BY 1"
        )
        return WorkerStats(
            -(-registered["count"] // len(ENGINES)), {row["queue_name"]: row["count"] for row in running}
        )


@asynccontextmanager
async def open_queue(database: Database) -> AsyncIterator[JobQueue]:
    async with _open(database) as app:
        yield JobQueue(app)


async def work(database: Database, concurrency: dict[str, int], handle: Callable[..., Awaitable[None]]) -> None:
    """Runs jobs as a worker until cancelled or the database fails.

    `handle` is called with each job's `versions`. If it raises, the job has failed.
    """
    async with _open(database) as app:
        app.task(name=_TASK)(handle)
        app.job_manager = manager = _ErrorReportingJobManager(app.connector)
        workers = [
            asyncio.create_task(
                app.run_worker_async(
                    queues=[engine],
                    concurrency=concurrency[engine],
                    fetch_job_polling_interval=_POLL_SECONDS,
                    update_heartbeat_interval=_HEARTBEAT_SECONDS,
                    stalled_worker_timeout=_DEAD_SECONDS,
                    shutdown_graceful_timeout=_STOP_SECONDS,
                    install_signal_handlers=False,
                )
            )
            for engine in ENGINES
        ]
        try:
            ended, _ = await asyncio.wait([*workers, manager.failed], return_when=asyncio.FIRST_COMPLETED)
            raise ended.pop().result() or DatabaseError("The queue's worker stopped.")
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)


class _ErrorReportingJobManager(JobManager):
    """Reports errors through `failed`, so that the worker can restart.

    procrastinate would carry on after them, leaving a job unfinished, the heartbeat stopped or new jobs unnoticed.
    """

    def __init__(self, connector: Any) -> None:
        super().__init__(connector)
        self.failed: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

    async def finish_job(self, job: QueuedJob, status: Status, delete_job: bool) -> None:
        with self._reporting():
            await super().finish_job(job, status, delete_job)

    async def update_heartbeat(self, worker_id: int) -> None:
        """Updates the heartbeat, and reports an error if this worker was presumed dead and must register again."""
        with self._reporting():
            beat = "UPDATE procrastinate_workers SET last_heartbeat = now() WHERE id = %(id)s RETURNING id"
            await self.connector.execute_query_one_async(beat, id=worker_id)

    async def listen_for_jobs(self, **options: Any) -> None:
        with self._reporting():
            await super().listen_for_jobs(**options)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except NoResult:
            self._report(DatabaseError("This worker was silent for too long, and was taken for dead."))
        except ConnectorException as error:
            self._report(error)

    def _report(self, error: Exception) -> None:
        if not self.failed.done():
            self.failed.set_result(error)


@asynccontextmanager
async def _open(database: Database) -> AsyncIterator[procrastinate.App]:
    url = str(database.location)
    async with database.lock("migrations"):
        await database.write(_migrate)
    connector = procrastinate.PsycopgConnector(
        conninfo=url,
        kwargs=postgres.CONNECTION_OPTIONS,
        configure=lambda one: one.set_autocommit(True),
        min_size=1,
        max_size=3,
        timeout=5,
    )
    try:
        async with procrastinate.App(connector=connector).open_async() as app:
            yield app
    except (ConnectorException, psycopg.Error) as error:
        database.errors += 1
        raise postgres.translate_error(url, error.__cause__ or error) from error


def _migrate(db: Connection) -> None:
    """Creates or upgrades procrastinate's tables. It doesn't record its applied migrations, so a table comment does."""
    scripts = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    [(applied,)] = db.execute_sql("SELECT obj_description(to_regclass('procrastinate_jobs'), 'pg_class')")
    pending = [one.read_text(encoding="utf-8") for one in scripts if one.name > applied] if applied else None
    if pending != []:
        for script in pending or [SchemaManager.get_schema()]:
            db.cursor().execute(script)
        db.cursor().execute(f"COMMENT ON TABLE procrastinate_jobs IS '{scripts[-1].name}'")
