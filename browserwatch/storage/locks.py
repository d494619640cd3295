"""Named locks that hold against other tasks and other processes."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from browserwatch.storage.backend import Backend, DatabaseError

# Held by the one `run` that schedules, sends and serves.
LEADER = "leader"

_POLL_SECONDS = 0.05


def of_monitor(name: str) -> str:
    """Returns the name of the lock that is held while a monitor is checked."""
    return f"monitor {name}"


def of_receiver(name: str) -> str:
    """Returns the name of the lock that is held while a receiver's alerts are sent."""
    return f"receiver {name}"


class Locks:
    """The locks that one process holds in one database."""

    def __init__(self, backend: Backend, try_lock: Callable[[str], Awaitable[bool]]) -> None:
        self._backend, self._try_lock = backend, try_lock
        # By lock name. Each holder runs inside a timeout with no deadline, which is made to expire if the lock is lost.
        self._timeouts: dict[str, asyncio.Timeout] = {}
        self._loss_error = DatabaseError("")

    @asynccontextmanager
    async def hold(self, name: str, while_taken: Callable[[], Awaitable[None]] | None = None) -> AsyncIterator[None]:
        """Holds the lock for a block. Losing it ends the block with a DatabaseError.

        While another holds it, `while_taken` is awaited between attempts, in place of a short sleep.
        """
        while True:
            if name not in self._timeouts:
                async with self._try_hold(name) as is_acquired:
                    if is_acquired:
                        yield
                        return
            await (while_taken() if while_taken else asyncio.sleep(_POLL_SECONDS))

    async def is_taken(self, name: str) -> bool:
        if name in self._timeouts:
            return True
        async with self._try_hold(name) as is_acquired:
            return not is_acquired

    def interrupt_holders(self, cause: DatabaseError) -> None:
        """Ends the block of every holder with this error, because the locks may have been lost."""
        self._loss_error = cause
        for timeout in self._timeouts.values():
            if not timeout.expired():
                timeout.reschedule(0)

    @asynccontextmanager
    async def _try_hold(self, name: str) -> AsyncIterator[bool]:
        may_be_held = True  # also if the attempt is cancelled halfway
        try:
            async with asyncio.timeout(None) as timeout:
                self._timeouts[name] = timeout
                may_be_held = await self._try_lock(name)
                yield may_be_held
        except TimeoutError:
            if timeout.expired():
                raise DatabaseError(str(self._loss_error), is_transient=True) from None
            raise
        finally:
            del self._timeouts[name]
            if may_be_held:
                self._backend.unlock(name)
