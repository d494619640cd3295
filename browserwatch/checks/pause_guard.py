"""Keeps a monitor from being checked if it was paused while its check waited to start."""

import asyncio
from collections.abc import Callable

from browserwatch.model.monitor import Monitor
from browserwatch.storage import pauses
from browserwatch.storage.batches import Batcher
from browserwatch.storage.database import Database


class PauseGuard:
    """Looks pauses up in the database, with one query for the checks that start together."""

    def __init__(self, database: Database, clock: Callable[[], float]) -> None:
        self._database, self._clock = database, clock
        self._is_paused = Batcher[Monitor, bool](self._look_up)

    async def unpaused(self, monitors: list[Monitor]) -> list[Monitor]:
        """Returns those with no stored pause. Hold their locks, so that no second check slips past `once`."""
        paused = await asyncio.gather(*map(self._is_paused, monitors))
        return [monitor for monitor, is_paused in zip(monitors, paused, strict=True) if not is_paused]

    async def _look_up(self, monitors: list[Monitor]) -> list[bool]:
        names = {name for one in monitors for name in (one.name, one.parent) if name}
        found = await self._database.read(pauses.load, self._clock(), names)
        return [found.stored_for(monitor) is not None for monitor in monitors]
