"""Has workers do the checks. Turns are given here, so each host's limit holds across all of them."""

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

# Jobs that wait in the queue, beyond those that workers have taken. A short queue keeps the oldest check first.
_BACKLOG = {"browser": 50, "http": 200}
_COLLECT_SECONDS, _CENSUS_SECONDS = 0.05, 1.0
# A monitor that no worker checks for this long fails, so that someone hears of it.
_GRACE_SECONDS = 120
_NO_WORKER = Failure("browser", "No worker is running. Start `browserwatch worker`.")
_NOT_DONE = Failure(
    "browser", "No worker has finished this check. See their logs: each needs the same file and variables as `run`."
)


class Dispatcher:
    def __init__(self, checker: Checker, database: Database, clock: Callable[[], float] = monotonic) -> None:
        """`checker` has the configuration, and stores the checks that end without a reading."""
        self._checker, self._database, self._clock = checker, database, clock
        self.census = WorkerStats(0, {})
        per_host = checker.config.settings.browser.per_host
        self.host_limits = HostLimits(
            {
                engine: Slots(_BACKLOG[engine], per_host or MAX_PER_HOST[engine], partial(self._running, engine))
                for engine in ENGINES
            }
        )
        self._load = Batcher[str, State](lambda names: database.read(store.load_states, names))
        self._slots = defaultdict[tuple[str, str], set[int]](set)
        self._unsent: list[tuple[Job, asyncio.Future[bool]]] = []
        self._woken = asyncio.Event()
        self._worker_seen_at = clock()
        self._undone_since: dict[str, float] = {}

    async def check(self, group: list[Monitor], failure: Failure | None) -> list[State] | None:
        """None if no worker finished it, so that it should be tried again."""
        name = group[0].name
        failure = failure or self._hopeless(name)
        if not failure and not await self._done_by_a_worker(group):
            self._undone_since.setdefault(name, self._clock())
            return None
        self._undone_since.pop(name, None)
        if failure:
            return [record.verdict.state for record in await self._checker.check(group, failure)]
        return await asyncio.gather(*(self._load(monitor.name) for monitor in group))

    async def run(self) -> None:
        """Until cancelled, or it raises a DatabaseError. Only the leader may."""
        async with open_queue(self._database) as queue:
            await queue.end_waiting()  # an earlier leader's, which are overdue here too
            self._worker_seen_at, counted_at = self._clock(), None
            sent: dict[int, asyncio.Future[bool]] = {}
            while True:
                if counted_at is None or monotonic() - counted_at >= _CENSUS_SECONDS:
                    await self._take_census(queue, is_first=counted_at is None)
                    counted_at = monotonic()
                self._woken.clear()
                batch, self._unsent = [one for one in self._unsent if not one[1].done()], []
                sent |= zip(await queue.put([job for job, _ in batch]), (done for _, done in batch), strict=True)
                for job_id, is_done in (await queue.take_ended()).items():
                    if (done := sent.pop(job_id, None)) and not done.done():
                        done.set_result(is_done)
                await until_set(self._woken, _COLLECT_SECONDS if sent and self.census.workers else _CENSUS_SECONDS)

    async def _done_by_a_worker(self, group: list[Monitor]) -> bool:
        """Each of a host's turns has a slot in the queue, which holds the limit when another `run` takes over."""
        engine, host = group[0].engine, group[0].host
        taken = self._slots[engine, host]
        taken.add(slot := next(number for number in count() if number not in taken))
        try:
            versions = {monitor.name: self._checker.config.version_of(monitor) for monitor in group}
            job = Job(engine, versions, hashlib.sha256(f"{engine} {host} {slot}".encode()).hexdigest()[:16])
            self._unsent.append((job, done := asyncio.get_running_loop().create_future()))
            self._woken.set()
            return bool(await done)
        finally:
            taken.remove(slot)

    async def _take_census(self, queue: JobQueue, is_first: bool) -> None:
        before, self.census = self.census, await queue.census()
        if self.census.workers:
            self._worker_seen_at = self._clock()
        elif self._is_deserted():
            await queue.end_waiting()
        if is_first or self.census.workers != before.workers:
            if self.census.workers:
                log.info("Workers: %d.", self.census.workers)
            else:
                log.warning("No worker is running, so checks wait. Start `browserwatch worker`.")

    def _hopeless(self, name: str) -> Failure | None:
        if self._is_deserted():
            return _NO_WORKER
        now = self._clock()
        return _NOT_DONE if now - self._undone_since.get(name, now) > _GRACE_SECONDS else None

    def _is_deserted(self) -> bool:
        return not self.census.workers and self._clock() - self._worker_seen_at > _GRACE_SECONDS

    def _running(self, engine: str) -> int:
        return self.census.running.get(engine, 0)
