"""Sends checks to workers. Slots are granted here, so each host's limit holds across all workers."""

import asyncio
import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import count
from time import monotonic

from browserwatch.checks import store
from browserwatch.checks.checker import Checker
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.state import State
from browserwatch.model.waiting import until_set
from browserwatch.scheduling.host_limits import MAX_PER_HOST, HostLimits
from browserwatch.scheduling.job_queue import ENGINES, Job, JobQueue, WorkerStats, open_queue
from browserwatch.scheduling.slots import Slots
from browserwatch.storage.batches import Batcher
from browserwatch.storage.database import Database

log = logging.getLogger(__name__)

# How many jobs may wait in the queue. The rest wait here, where the most overdue check can go first.
_BACKLOG = {"browser": 50, "http": 200}
_COLLECT_SECONDS, _STATS_SECONDS = 0.05, 1.0
# A monitor that no worker checks for this long fails, so that its receivers are alerted.
_GRACE_SECONDS = 120
_NO_WORKER = Failure("browser", "No worker is running. Start `browserwatch worker`.")
_UNFINISHED = Failure(
    "browser", "No worker has finished this check. See their logs: each needs the same file and variables as `run`."
)


class Dispatcher:
    """The leading `run`'s side of the job queue."""

    def __init__(self, checker: Checker, database: Database, clock: Callable[[], float] = monotonic) -> None:
        """`checker` supplies the configuration, and stores the checks that fail without reaching a worker."""
        self._checker, self._database, self._clock = checker, database, clock
        self.stats = WorkerStats(0, {})
        per_host = checker.config.settings.browser.per_host
        self.host_limits = HostLimits(
            {
                engine: Slots(_BACKLOG[engine], per_host or MAX_PER_HOST[engine], partial(self._running, engine))
                for engine in ENGINES
            }
        )
        self._load = Batcher[str, State](lambda names: database.read(store.load_states, names))
        self._lock_numbers = defaultdict[tuple[str, str], set[int]](set)
        self._unsent: list[tuple[Job, asyncio.Future[bool]]] = []
        self._wakeup = asyncio.Event()
        self._worker_seen_at = clock()
        self._unfinished_since: dict[str, float] = {}

    async def check(self, group: list[Monitor], failure: Failure | None) -> list[State] | None:
        """Has a worker check the group, and returns the new states. Returns None if it should be tried again."""
        name = group[0].name
        failure = failure or self._failure_if_given_up(name)
        if not failure and not await self._run_on_worker(group):
            self._unfinished_since.setdefault(name, self._clock())
            return None
        self._unfinished_since.pop(name, None)
        if failure:
            return [record.verdict.state for record in await self._checker.check(group, failure)]
        return await asyncio.gather(*(self._load(monitor.name) for monitor in group))

    async def run(self) -> None:
        """Queues jobs and collects their results until cancelled or the database fails. Only the leader may call it."""
        async with open_queue(self._database) as queue:
            await queue.cancel_waiting()  # left by an earlier leader; this one schedules those checks again
            self._worker_seen_at, counted_at = self._clock(), None
            sent: dict[int, asyncio.Future[bool]] = {}
            while True:
                if counted_at is None or monotonic() - counted_at >= _STATS_SECONDS:
                    await self._update_stats(queue, is_first=counted_at is None)
                    counted_at = monotonic()
                self._wakeup.clear()
                batch, self._unsent = [one for one in self._unsent if not one[1].done()], []
                sent |= zip(await queue.put([job for job, _ in batch]), (done for _, done in batch), strict=True)
                for job_id, is_done in (await queue.pop_finished()).items():
                    if (done := sent.pop(job_id, None)) and not done.done():
                        done.set_result(is_done)
                await until_set(self._wakeup, _COLLECT_SECONDS if sent and self.stats.workers else _STATS_SECONDS)

    async def _run_on_worker(self, group: list[Monitor]) -> bool:
        """Queues a job for the group, and returns whether a worker finished it.

        Each of a host's slots has its own lock in the queue, so the host's limit holds even while another `run` takes
        over.
        """
        engine, host = group[0].engine, group[0].host
        taken = self._lock_numbers[engine, host]
        taken.add(number := next(n for n in count() if n not in taken))
        try:
            versions = {monitor.name: self._checker.config.version_of(monitor) for monitor in group}
            job = Job(engine, versions, hashlib.sha256(f"{engine} {host} {number}".encode()).hexdigest()[:16])
            self._unsent.append((job, done := asyncio.get_running_loop().create_future()))
            self._wakeup.set()
            return bool(await done)
        finally:
            taken.remove(number)

    async def _update_stats(self, queue: JobQueue, is_first: bool) -> None:
        before, self.stats = self.stats, await queue.worker_stats()
        if self.stats.workers:
            self._worker_seen_at = self._clock()
        elif self._has_long_had_no_worker():
            await queue.cancel_waiting()
        if is_first or self.stats.workers != before.workers:
            if self.stats.workers:
                log.info("Workers: %d.", self.stats.workers)
            else:
                log.warning("No worker is running, so checks wait. Start `browserwatch worker`.")

    def _failure_if_given_up(self, name: str) -> Failure | None:
        if self._has_long_had_no_worker():
            return _NO_WORKER
        now = self._clock()
        return _UNFINISHED if now - self._unfinished_since.get(name, now) > _GRACE_SECONDS else None

    def _has_long_had_no_worker(self) -> bool:
        return not self.stats.workers and self._clock() - self._worker_seen_at > _GRACE_SECONDS

    def _running(self, engine: str) -> int:
        return self.stats.running.get(engine, 0)
