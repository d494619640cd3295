"""Deadlines for loading a page, which stand still while its content is worked through under limits of its own."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

_current = ContextVar[tuple[asyncio.Timeout, ...]]("deadlines", default=())


@asynccontextmanager
async def pausable(timeout: asyncio.Timeout) -> AsyncIterator[None]:
    """Enters the timeout, and lets `paused` stop its clock."""
    async with timeout:
        token = _current.set((*_current.get(), timeout))
        try:
            yield
        finally:
            _current.reset(token)


@contextmanager
def paused() -> Iterator[None]:
    """Stops the clock of each enclosing `pausable` timeout. One that is rescheduled meanwhile keeps its new time."""
    loop = asyncio.get_running_loop()
    left = {one: when - loop.time() for one in _current.get() if (when := one.when()) and not one.expired()}
    for timeout in left:
        timeout.reschedule(None)
    try:
        yield
    finally:
        for timeout, seconds in left.items():
            if timeout.when() is None:
                timeout.reschedule(loop.time() + seconds)


def extend(seconds: float) -> None:
    """Moves each enclosing `pausable` timeout on. One that is due already, as an aborted lease's is, stays due."""
    now = asyncio.get_running_loop().time()
    for timeout in _current.get():
        if (when := timeout.when()) and when > now and not timeout.expired():
            timeout.reschedule(when + seconds)
