"""Joins calls that arrive together into one query or one commit."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from browserwatch.storage.backend import DatabaseError

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_BATCH = 500


class Batcher(Generic[Item, Result]):
    """Calls `handle` with batches of items. A lone item goes at once; those that arrive meanwhile form the next batch.

    A batch that fails is halved until the item at fault is alone, so only its caller gets the error. `handle` must
    therefore change nothing when it raises. A transient database error is no item's fault, and fails them all.
    """

    def __init__(self, handle: Callable[[list[Item]], Awaitable[list[Result]]]) -> None:
        self._handle = handle
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def __call__(self, item: Item) -> Result:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return await future

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_MAX_BATCH], self._waiting[_MAX_BATCH:]
            await self._settle(batch)

    async def _settle(self, batch: list[tuple[Item, asyncio.Future[Result]]]) -> None:
        try:
            results = await self._handle([item for item, _ in batch])
        except Exception as error:
            is_outage = isinstance(error, DatabaseError) and error.is_transient
            if is_outage or len(batch) == 1:
                for _, future in batch:
                    if not future.done():
                        future.set_exception(error)
                return
        else:
            for (_, future), result in zip(batch, results, strict=True):
                if not future.done():
                    future.set_result(result)
            return
        middle = len(batch) // 2
        await self._settle(batch[:middle])
        await self._settle(batch[middle:])
