"""Limits how many checks run at once, overall and for each host."""

import asyncio
import heapq
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from itertools import count

# A freed slot goes to the same host, whose tab is warm, if its next check fell due this soon after the oldest.
_SAME_HOST_PREFERENCE_SECONDS = 1.0
_RECHECK_SECONDS = 0.25

_Waiter = tuple[float, int, asyncio.Future[None]]


class Slots:
    """A semaphore that admits the check that has been due longest, among hosts that are under their limit."""

    def __init__(self, overall: int, per_host: int, spare: Callable[[], int] = lambda: 0) -> None:
        """`spare` returns how many checks may hold a slot beyond `overall`, such as those that workers have taken."""
        self._free, self._per_host, self._spare = overall, per_host, spare
        self._recheck_timer: asyncio.TimerHandle | None = None
        self._running = Counter[str]()
        self._waiting: dict[str, list[_Waiter]] = {}
        # A heap of hosts, ordered by their oldest waiter. Outdated entries are skipped.
        self._hosts: list[tuple[float, int, str]] = []
        self._arrivals = count()

    @asynccontextmanager
    async def take(self, host: str, due: float) -> AsyncIterator[None]:
        """Waits for a slot, and holds it for the block."""
        granted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        queue = self._waiting.setdefault(host, [])
        heapq.heappush(queue, (due, next(self._arrivals), granted))
        if queue[0][2] is granted:
            self._enqueue_host(host)
        self._grant()
        try:
            await granted
            yield
        finally:
            if not granted.cancelled():
                self._free += 1
                self._running[host] -= 1
                self._enqueue_host(host)
                self._grant(host)

    def _enqueue_host(self, host: str) -> None:
        if self._may_run(host):
            heapq.heappush(self._hosts, (*self._waiting[host][0][:2], host))

    def _may_run(self, host: str) -> bool:
        return bool(self._waiting.get(host)) and self._running[host] < self._per_host

    def _grant(self, warm: str | None = None) -> None:
        spare = self._spare()
        while self._free + spare > 0 and self._hosts:
            due, arrival, host = self._hosts[0]
            if not self._may_run(host) or self._waiting[host][0][1] != arrival:
                heapq.heappop(self._hosts)
                continue
            if warm and self._may_run(warm) and self._waiting[warm][0][0] <= due + _SAME_HOST_PREFERENCE_SECONDS:
                host = warm
            warm = None
            *_, granted = heapq.heappop(self._waiting[host])
            if not granted.cancelled():
                self._free -= 1
                self._running[host] += 1
                granted.set_result(None)
            self._enqueue_host(host)
        if self._hosts and self._recheck_timer is None:
            self._recheck_timer = asyncio.get_running_loop().call_later(_RECHECK_SECONDS, self._grant_spare)

    def _grant_spare(self) -> None:
        self._recheck_timer = None
        self._grant()
