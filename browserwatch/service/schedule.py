"""Starts each check when it is due. A monitor is in the queue, or being checked, at most once."""

import asyncio
import heapq
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from browserwatch.core.due import first_due, next_due
from browserwatch.core.monitor import Monitor
from browserwatch.core.state import Record
from browserwatch.history.database import DatabaseError
from browserwatch.service.check import Checker, groups

log = logging.getLogger(__name__)

_BEAT_SECONDS = 1.0
_CLOCK_JUMP_SECONDS = 30
_RETRY_STORING_SECONDS = 15


class Scheduler:
    def __init__(
        self,
        checker: Checker,
        on_checked: Callable[[Record], None],
        on_lag: Callable[[float], None],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._checker, self._on_checked, self._on_lag, self._clock = checker, on_checked, on_lag, clock
        self._monitors: dict[str, Monitor] = {}
        self._due: dict[str, float] = {}
        # The same by time. An entry that disagrees with `_due` is outdated, and is passed over.
        self._queue: list[tuple[float, str]] = []
        self._busy = set[str]()
        self._tasks = set[asyncio.Task[None]]()
        self._woken = asyncio.Event()
        self.beat_at = time.monotonic()
        self.storage_error: str | None = None

    def follow(self, monitors: dict[str, Monitor], checked_at: dict[str, float]) -> None:
        """Monitors that are the same objects as before keep their place. One whose reading was edited is due now."""
        before, now = self._monitors, self._clock()
        self._monitors = {name: monitor for name, monitor in monitors.items() if not monitor.paused}
        for name in before.keys() - self._monitors.keys():
            self._due.pop(name, None)
        fresh = [monitor for name, monitor in self._monitors.items() if before.get(name) is not monitor]
        for monitor in fresh:
            if monitor.name not in self._busy:
                edited = monitor.name in before and before[monitor.name].method != monitor.method
                self._plan(
                    monitor.name, first_due(monitor, None if edited else checked_at.get(monitor.name), now, len(fresh))
                )

    def due_at(self, name: str) -> float | None:
        """None while it is paused, waiting for its turn or being checked."""
        return self._due.get(name)

    def check_now(self, name: str) -> None:
        if name in self._monitors and name not in self._busy:
            self._plan(name, self._clock())

    async def run(self) -> None:
        """Until cancelled. Checks under way are then dropped, and are overdue at the next start."""
        previous = self._clock()
        try:
            while True:
                self.beat_at, now = time.monotonic(), self._clock()
                if now < previous - _CLOCK_JUMP_SECONDS:
                    log.warning("The clock went back %.0f s. Planning the checks again.", previous - now)
                    for name in list(self._due):
                        self._plan(name, next_due(self._monitors[name], now))
                previous = now
                self._woken.clear()
                self.start_due(now)
                with suppress(TimeoutError):
                    async with asyncio.timeout(
                        min(_BEAT_SECONDS, self._queue[0][0] - now) if self._queue else _BEAT_SECONDS
                    ):
                        await self._woken.wait()
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def start_due(self, now: float) -> list[asyncio.Task[None]]:
        due: dict[str, float] = {}
        while self._queue and self._queue[0][0] <= now:
            at, name = heapq.heappop(self._queue)
            if self._due.get(name) == at:
                due[name] = self._due.pop(name)
        self._busy.update(due)
        started = [
            asyncio.create_task(self._check(group, due[group[0].name]))
            for group in groups(self._monitors[name] for name in due)
        ]
        self._tasks.update(started)
        for task in started:
            task.add_done_callback(self._tasks.discard)
        return started

    async def _check(self, group: list[Monitor], due: float) -> None:
        retry_at = None
        try:
            async with self._checker.turn(group, due):
                self._on_lag(max(0.0, self._clock() - due))
                current = [monitor for monitor in group if self._monitors.get(monitor.name) is monitor]
                records = await self._checker.check(current) if current else []
            self.storage_error = None
            for record in records:
                self._on_checked(record)
        except DatabaseError as error:
            if self.storage_error != str(error):
                log.error("Checks can't be stored, and will be repeated. %s", error)
            self.storage_error, retry_at = str(error), self._clock() + _RETRY_STORING_SECONDS
        except Exception:
            log.exception("Checking %s went wrong.", group[0].name)
        now = self._clock()
        for checked in group:
            self._busy.discard(checked.name)
            if monitor := self._monitors.get(checked.name):
                self._plan(monitor.name, retry_at or (next_due(monitor, now) if monitor is checked else now))

    def _plan(self, name: str, due: float) -> None:
        self._due[name] = due
        heapq.heappush(self._queue, (due, name))
        if self._queue[0][1] == name:
            self._woken.set()
