"""Decides whose turn it is, under an overall limit and one for each host."""

import asyncio
import heapq
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from itertools import count

# A turn stays with its host, whose tab is warm, if that host has a check nearly as old as the oldest.
_NEARLY_AS_OLD = 1.0
_LOOK_AGAIN_SECONDS = 0.25

_Waiter = tuple[float, int, asyncio.Future[None]]


class Slots:
    """The oldest goes first, unless its host is full."""

    def __init__(self, overall: int, per_host: int, spare: Callable[[], int] = lambda: 0) -> None:
        """`spare` says how many more may run for now, because that many are only waiting for a slow server."""
        self._free, self._per_host, self._spare = overall, per_host, spare
        self._look_again: asyncio.TimerHandle | None = None
        self._running = Counter[str]()
        self._waiting: dict[str, list[_Waiter]] = {}
        # Hosts by their oldest waiter. An entry may be outdated, and is then passed over.
        self._hosts: list[tuple[float, int, str]] = []
        self._arrivals = count()

    @asynccontextmanager
    async def take(self, host: str, due: float) -> AsyncIterator[None]:
        granted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        queue = self._waiting.setdefault(host, [])
        heapq.heappush(queue, (due, next(self._arrivals), granted))
        if queue[0][2] is granted:
            self._offer(host)
        self._grant()
        try:
            await granted
            yield
        finally:
            if not granted.cancelled():
                self._free += 1
                self._running[host] -= 1
                self._offer(host)
                self._grant(host)

    def _offer(self, host: str) -> None:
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
            if warm and self._may_run(warm) and self._waiting[warm][0][0] <= due + _NEARLY_AS_OLD:
                host = warm
            warm = None
            *_, granted = heapq.heappop(self._waiting[host])
            if not granted.cancelled():
                self._free -= 1
                self._running[host] += 1
                granted.set_result(None)
            self._offer(host)
        if self._hosts and self._look_again is None:
            self._look_again = asyncio.get_running_loop().call_later(_LOOK_AGAIN_SECONDS, self._grant_spare)

    def _grant_spare(self) -> None:
        self._look_again = None
        self._grant()
