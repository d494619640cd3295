"""Limits how many pages are rendered at once."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from browserwatch.model.waiting import until_set

_LOOK_AGAIN_SECONDS = 0.25


class PageLimit:
    """Lets pages in as they come. One that only waits for a slow server uses no CPU, so another may open beside it."""

    def __init__(self, working: int, max_open: int, stalled: Callable[[], int]) -> None:
        self._working, self._max_open, self._stalled = working, max_open, stalled
        self._open = 0
        self._queue, self._closed_one = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def page(self) -> AsyncIterator[None]:
        async with self._queue:
            while self._open >= min(self._working + self._stalled(), self._max_open):
                self._closed_one.clear()
                await until_set(self._closed_one, _LOOK_AGAIN_SECONDS)
            self._open += 1
        try:
            yield
        finally:
            self._open -= 1
            self._closed_one.set()
