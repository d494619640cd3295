"""Sends checks to workers. Slots are granted here, so each host's limit holds across all workers."""

import asyncio
import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import count
from time import monotonic
from typing import get_args

from browserwatch.checks import store
from browserwatch.checks.checker import Checker
from browserwatch.config.settings import Config
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.state import State
from browserwatch.model.waiting import until_set
from browserwatch.scheduling.fitness import UnfitReason, settings_digest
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
# A check that workers did take fails only after this many tries, since any one may have met a worker as it died.
_MIN_ATTEMPTS = 3
_NO_WORKER = Failure("browser", "No worker is running. Start `browserwatch worker`.")
_UNFINISHED = Failure("browser", "No worker has finished this check. See their logs.")
_UNFIT: dict[UnfitReason, str] = {
    "settings": "other settings than `run`. Give it the same file, variables and version",
    "browser": "a Chromium that doesn't work. Run `browserwatch doctor` there",
}


class Dispatcher:
    """The leading `run`'s side of the job queue."""

    def __init__(
        self,
        checker: Checker,
        database: Database,
        file_config: Callable[[], Config],
        clock: Callable[[], float] = monotonic,
    ) -> None:
        """`checker` supplies the configuration, and stores the checks that fail without reaching a worker."""
        self._checker, self._database, self._clock = checker, database, clock
        self._file_config = file_config
        # The digest of the file's settings, and the configuration that it was computed from.
        self._digest = ""
        self._digested: Config | None = None
        self.stats = WorkerStats([], {})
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
        # When each engine last had a worker that was fit for it.
        self._fit_at = dict.fromkeys(ENGINES, clock())
        # By monitor, when a worker first left its check unfinished, and how many times in a row that has happened.
        self._unfinished: dict[str, tuple[float, int]] = {}
        self._logged: list[tuple[int, str]] = []

    def unfit_workers(self) -> dict[UnfitReason, int]:
        """Returns the number of unfit workers for each reason."""
        reasons = [worker.unfit_reason(self._digest) for worker in self.stats.workers]
        return {reason: reasons.count(reason) for reason in get_args(UnfitReason)}

    async def check(self, group: list[Monitor], failure: Failure | None, accept: bool = False) -> list[State] | None:
        """Has a worker check the group, and returns the new states. Returns None if it should be tried again."""
        name = group[0].name
        failure = failure or self._failure_if_no_fit_worker(group[0].engine)
        if not failure and not await self._run_on_worker(group, accept):
            since, attempts = self._unfinished.get(name, (self._clock(), 0))
            if attempts + 1 < _MIN_ATTEMPTS or self._clock() - since <= _GRACE_SECONDS:
                self._unfinished[name] = since, attempts + 1
                return None
            failure = _UNFINISHED
        self._unfinished.pop(name, None)
        if failure:
            return [record.verdict.state for record in await self._checker.check(group, failure)]
        return await asyncio.gather(*(self._load(monitor.name) for monitor in group))

    async def run(self) -> None:
        """Queues jobs and collects their results until cancelled or the database fails. Only the leader may call it."""
        async with open_queue(self._database) as queue:
            await queue.cancel_waiting()  # left by an earlier leader; this one schedules those checks again
            self._fit_at, counted_at = dict.fromkeys(ENGINES, self._clock()), None
            sent: dict[int, asyncio.Future[bool]] = {}
            while True:
                if (config := self._file_config()) is not self._digested:
                    self._digest, self._digested = await asyncio.to_thread(settings_digest, config), config
                if counted_at is None or monotonic() - counted_at >= _STATS_SECONDS:
                    await self._update_stats(queue)
                    counted_at = monotonic()
                self._wakeup.clear()
                batch, self._unsent = [one for one in self._unsent if not one[1].done()], []
                ids = await queue.put([job for job, _ in batch], self._digest)
                sent |= zip(ids, (done for _, done in batch), strict=True)
                for job_id, is_done in (await queue.pop_finished()).items():
                    if (done := sent.pop(job_id, None)) and not done.done():
                        done.set_result(is_done)
                await until_set(self._wakeup, _COLLECT_SECONDS if sent and self.stats.workers else _STATS_SECONDS)

    async def _run_on_worker(self, group: list[Monitor], accept: bool) -> bool:
        """Queues a job for the group, and returns whether a worker finished it.

        Each of a host's slots has its own lock in the queue, so the host's limit holds even while another `run` takes
        over.
        """
        engine, host = group[0].engine, group[0].host
        taken = self._lock_numbers[engine, host]
        taken.add(number := next(n for n in count() if n not in taken))
        try:
            versions = {monitor.name: self._checker.config.version_of(monitor) for monitor in group}
            job = Job(engine, versions, hashlib.sha256(f"{engine} {host} {number}".encode()).hexdigest()[:16], accept)
            self._unsent.append((job, done := asyncio.get_running_loop().create_future()))
            self._wakeup.set()
            return bool(await done)
        finally:
            taken.remove(number)

    async def _update_stats(self, queue: JobQueue) -> None:
        """Finds out which workers are fit, and cancels the jobs that none of them will take."""
        self.stats = await queue.worker_stats()
        self._fit_at |= {engine: self._clock() for engine in ENGINES if self._has_fit_worker(engine)}
        served = [engine for engine in ENGINES if not self._failure_if_no_fit_worker(engine)]
        await queue.cancel_waiting(served, self._digest)
        self._log_changes()

    def _log_changes(self) -> None:
        lines = [(logging.WARNING, problem) for problem in self._describe_unfit()]
        if self.stats.workers:
            lines.append((logging.INFO, f"Workers: {len(self.stats.workers)}."))
        else:
            lines.append((logging.WARNING, "No worker is running, so checks wait. Start `browserwatch worker`."))
        for line in lines:
            if line not in self._logged:
                log.log(*line)
        self._logged = lines

    def _describe_unfit(self) -> list[str]:
        unfit = {(one.host, reason) for one in self.stats.workers if (reason := one.unfit_reason(self._digest))}
        return [f"A worker on {host} has {_UNFIT[reason]}." for host, reason in sorted(unfit)]

    def _has_fit_worker(self, engine: str) -> bool:
        return any(worker.can_take(engine, self._digest) for worker in self.stats.workers)

    def _failure_if_no_fit_worker(self, engine: str) -> Failure | None:
        """Returns the failure for this engine's checks, once it has gone without a fit worker for too long."""
        if self._has_fit_worker(engine) or self._clock() - self._fit_at[engine] <= _GRACE_SECONDS:
            return None
        if not self.stats.workers:
            return _NO_WORKER
        # Host names are left to the log, since users' monitors get this message too.
        problems = " ".join(f"One has {_UNFIT[reason]}." for reason, count in self.unfit_workers().items() if count)
        return Failure("browser", f"No worker is fit to do this check. {problems}")

    def _running(self, engine: str) -> int:
        return self.stats.running.get(engine, 0)
