"""The queue between `run` and its workers, built on procrastinate. A job names monitors, and holds no settings.

A queue is named by an engine and a digest of the settings, so a worker with other settings never sees its jobs.
"""

import asyncio
import json
import logging
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import procrastinate
import psycopg
from procrastinate.exceptions import ConnectorException, NoResult
from procrastinate.jobs import Job as QueuedJob
from procrastinate.jobs import Status
from procrastinate.manager import JobManager, get_channel_for_queues
from procrastinate.schema import SchemaManager

from browserwatch.scheduling.fitness import WorkerStatus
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
    # Whether to take a replaced or broken page as it is.
    accept: bool = False


@dataclass(frozen=True, slots=True)
class WorkerStats:
    workers: list[WorkerStatus]
    # The number of jobs in progress, by engine.
    running: dict[str, int]


class JobQueue:
    """The operations that `run` performs on the queue."""

    def __init__(self, app: procrastinate.App) -> None:
        self._jobs, self._sql = app.job_manager, app.connector

    async def put(self, jobs: Sequence[Job], settings_digest: str) -> list[int]:
        """Queues the jobs, and returns their ids."""
        queued = [
            QueuedJob(
                queue=_queue_name(job.engine, settings_digest),
                lock=job.lock,
                queueing_lock=None,
                task_name=_TASK,
                task_kwargs={"versions": {**job.versions}, "accept": job.accept},
            )
            for job in jobs
        ]
        ids = [job.id or 0 for job in await self._jobs.batch_defer_jobs_async(queued)] if jobs else []
        # Workers listen by engine, so that they need not listen afresh whenever their settings change.
        for channel in get_channel_for_queues({job.engine for job in jobs}):
            payload = json.dumps({"type": "job_inserted", "job_id": ids[0]})
            await self._sql.execute_query_async("SELECT pg_notify(%(to)s, %(payload)s)", to=channel, payload=payload)
        return ids

    async def pop_finished(self) -> dict[int, bool]:
        """Deletes the jobs that have ended, and returns whether each succeeded, by id."""
        rows = await self._sql.execute_query_all_async(
            "DELETE FROM procrastinate_jobs WHERE status NOT IN ('todo', 'doing') RETURNING id, status"
        )
        return {row["id"]: row["status"] == Status.SUCCEEDED.value for row in rows}

    async def cancel_waiting(self, except_engines: Iterable[str] = (), settings_digest: str = "") -> None:
        """Cancels the jobs that no worker has taken, except those for these engines with these settings."""
        await self._sql.execute_query_async(
            "UPDATE procrastinate_jobs SET status = 'cancelled' WHERE status = 'todo' AND queue_name <> ALL(%(kept)s)",
            kept=[_queue_name(engine, settings_digest) for engine in except_engines],
        )

    async def worker_stats(self) -> WorkerStats:
        """Fails the jobs of dead workers, then lists the live workers and counts their jobs."""
        await self._jobs.prune_stalled_workers(_DEAD_SECONDS)
        await self._sql.execute_query_async(
            "UPDATE procrastinate_jobs SET status = 'failed' WHERE status = 'doing' AND worker_id IS NULL"
        )
        registered = await self._sql.execute_query_all_async(
            "SELECT host, settings_digest, browser_works, count(*) "
            "FROM procrastinate_workers LEFT JOIN worker_status USING (id) GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"
        )
        running = await self._sql.execute_query_all_async(
            "SELECT split_part(queue_name, ' ', 1) AS engine, count(*) FROM procrastinate_jobs "
            "WHERE status = 'doing' GROUP BY 1"
        )
        # A worker registers once for each engine. One of an older version has no status.
        workers = [
            WorkerStatus(row["host"] or "an unknown host", row["settings_digest"] or "", bool(row["browser_works"]))
            for row in registered
            for _ in range(math.ceil(row["count"] / len(ENGINES)))
        ]
        return WorkerStats(workers, {row["engine"]: row["count"] for row in running})


@asynccontextmanager
async def open_queue(database: Database) -> AsyncIterator[JobQueue]:
    async with _open(database) as app:
        yield JobQueue(app)


async def work(
    database: Database,
    concurrency: dict[str, int],
    status: Callable[[], WorkerStatus],
    handle: Callable[..., Awaitable[None]],
) -> None:
    """Runs jobs as a worker until cancelled or the database fails.

    `handle` is called with each job's `versions` and `accept`. If it raises, the job has failed.
    """
    async with _open(database) as app:
        app.task(name=_TASK)(handle)
        app.job_manager = manager = _WorkerJobManager(app.connector, status)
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


class _WorkerJobManager(JobManager):
    """Takes only jobs that the worker is fit for, publishes its status, and reports errors through `failed`.

    procrastinate would carry on after those errors, leaving a job unfinished, the heartbeat stopped or new jobs
    unnoticed.
    """

    def __init__(self, connector: Any, status: Callable[[], WorkerStatus]) -> None:
        super().__init__(connector)
        self._status = status
        self._ids: list[int] = []
        self.failed: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

    async def register_worker(self) -> int:
        row = await self.connector.execute_query_one_async(
            "WITH worker AS (INSERT INTO procrastinate_workers DEFAULT VALUES RETURNING id) INSERT INTO worker_status "
            "SELECT id, %(host)s, %(settings_digest)s, %(browser_works)s FROM worker RETURNING id",
            **asdict(self._status()),
        )
        self._ids.append(row["id"])
        return self._ids[-1]

    async def fetch_job(self, queues: Iterable[str] | None, worker_id: int) -> QueuedJob | None:
        """Takes a job for one of the engines in `queues`, from the queue for this worker's present settings."""
        status = self._status()
        digest = status.settings_digest
        names = [_queue_name(engine, digest) for engine in queues or () if status.can_take(engine, digest)]
        return await super().fetch_job(names, worker_id) if names else None

    async def finish_job(self, job: QueuedJob, status: Status, delete_job: bool) -> None:
        with self._reporting():
            await super().finish_job(job, status, delete_job)

    async def update_heartbeat(self, worker_id: int) -> None:
        """Updates the heartbeat, and reports an error if this worker was presumed dead and must register again."""
        with self._reporting():
            beat = "UPDATE procrastinate_workers SET last_heartbeat = now() WHERE id = %(id)s RETURNING id"
            await self.connector.execute_query_one_async(beat, id=worker_id)
            await self.connector.execute_query_async(
                "UPDATE worker_status SET settings_digest = %(settings_digest)s, browser_works = %(browser_works)s "
                "WHERE id = ANY(%(ids)s)",
                ids=self._ids,
                **asdict(self._status()),
            )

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


def _queue_name(engine: str, settings_digest: str) -> str:
    return f"{engine} {settings_digest}"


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
    """Creates or upgrades the queue's tables.

    procrastinate doesn't record its applied migrations, so a table comment does.
    """
    scripts = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    [(applied,)] = db.execute_sql("SELECT obj_description(to_regclass('procrastinate_jobs'), 'pg_class')")
    pending = [one.read_text(encoding="utf-8") for one in scripts if one.name > applied] if applied else None
    if pending != []:
        for script in pending or [SchemaManager.get_schema()]:
            db.cursor().execute(script)
        db.cursor().execute(f"COMMENT ON TABLE procrastinate_jobs IS '{scripts[-1].name}'")
    db.execute_sql(
        "CREATE TABLE IF NOT EXISTS worker_status (id bigint PRIMARY KEY REFERENCES procrastinate_workers ON DELETE "
        "CASCADE, host text NOT NULL, settings_digest text NOT NULL, browser_works boolean NOT NULL)"
    )
