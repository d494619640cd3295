"""Runs work in child processes, which start on demand, are reused, and are killed when their work is cancelled."""

import asyncio
import math
import os
from collections.abc import Callable
from functools import cache
from time import monotonic
from typing import TypeVar

from anyio import BrokenWorkerProcess, CapacityLimiter, to_process
from anyio.lowlevel import RunVar

from browserwatch.engines.browser.pool.capacity import memory_limits
from browserwatch.engines.sandbox.child import call_within_limits
from browserwatch.model.patterns import OutOfTime

T = TypeVar("T")

# One owner's work never fills a queue's processes, so another's can always start.
_PER_QUEUE, _PER_OWNER = 4, 2
_semaphores = RunVar[dict[tuple[int, str | None], asyncio.Semaphore]]("sandbox semaphores")


class Died(Exception):
    """The process was killed from outside, crashed or could not start, twice in a row."""


@cache
def max_bytes() -> float:
    """Returns the memory that one piece of work may take, which is what a page may take in the browser."""
    return memory_limits()[0]


async def run(
    queue: int, owner: str, seconds: float, memory: float, function: Callable[..., T], arguments: tuple[object, ...]
) -> T:
    """Returns the function's result. Raises OutOfTime, MemoryError, Died, or whatever the function raises.

    `seconds` is processor time, so neither the wait in the queue nor a busy machine counts against it.
    """
    async with _semaphore(queue, owner, _PER_OWNER), _semaphore(queue, None, _PER_QUEUE):
        for _ in range(2):
            began = monotonic()
            try:
                return await to_process.run_sync(
                    call_within_limits,
                    os.getpid(),
                    seconds,
                    memory,
                    function,
                    arguments,
                    cancellable=True,
                    limiter=CapacityLimiter(math.inf),
                )
            except (BrokenWorkerProcess, OSError):
                if monotonic() - began > seconds:
                    raise OutOfTime from None
    raise Died


def _semaphore(queue: int, owner: str | None, size: int) -> asyncio.Semaphore:
    if (semaphores := _semaphores.get(None)) is None:
        _semaphores.set(semaphores := {})
    return semaphores.setdefault((queue, owner), asyncio.Semaphore(size))
