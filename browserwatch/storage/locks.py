"""Named locks that hold against other tasks and other processes."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from browserwatch.storage.backend import Backend, DatabaseError

# Held by the one `run` that schedules, sends and serves.
LEADER = "leader"

_POLL_SECONDS = 0.05


def of_monitor(name: str) -> str:
    return f"monitor {name}"


def of_receiver(name: str) -> str:
    return f"receiver {name}"


class Locks:
    def __init__(self, engine: Backend, try_lock: Callable[[str], Awaitable[bool]]) -> None:
        self._engine, self._try_lock = engine, try_lock
        # A timeout is how a holder is interrupted.
        self._claims: dict[str, asyncio.Timeout] = {}
        self._why_lost = DatabaseError("")

    @asynccontextmanager
    async def hold(self, name: str, while_taken: Callable[[], Awaitable[None]] | None = None) -> AsyncIterator[None]:
        """Waits for the name, through `while_taken` if given. Losing the lock ends the block with a DatabaseError."""
        while True:
            if name not in self._claims:
                async with self._claim(name) as is_ours:
                    if is_ours:
                        yield
                        return
            await (while_taken() if while_taken else asyncio.sleep(_POLL_SECONDS))

    async def is_taken(self, name: str) -> bool:
        if name in self._claims:
            return True
        async with self._claim(name) as is_ours:
            return not is_ours

    async def watch(self) -> None:
        """Until cancelled."""
        while True:
            self._why_lost = await self._engine.locks_lost()
            for claim in self._claims.values():
                if not claim.expired():
                    claim.reschedule(0)

    @asynccontextmanager
    async def _claim(self, name: str) -> AsyncIterator[bool]:
        may_be_ours = True  # also if the attempt is cancelled halfway
        try:
            async with asyncio.timeout(None) as claim:
                self._claims[name] = claim
                may_be_ours = await self._try_lock(name)
                yield may_be_ours
        except TimeoutError:
            if claim.expired():
                raise DatabaseError(str(self._why_lost), may_pass=True) from None
            raise
        finally:
            del self._claims[name]
            if may_be_ours:
                self._engine.unlock(name)
