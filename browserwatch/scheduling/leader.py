"""Of the `run`s that share a database, one leads. The others stand by, and take over when it goes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from browserwatch.storage import locks
from browserwatch.storage.database import Database, DatabaseError
from browserwatch.storage.outage import Outage

log = logging.getLogger(__name__)

_POLL_SECONDS, _SETTLED_SECONDS = 1.0, 2.0

Job = Callable[[], Awaitable[None]]


class Leadership:
    def __init__(self, database: Database, outage: Outage) -> None:
        self._database, self._outage = database, outage
        # While it is cut off from the database, it is neither.
        self.is_leading = self.is_standby = False

    async def begin(self, take_over: Job) -> None:
        """Finds out which it is to be, so that its very first answers are right."""
        if await self._database.is_locked(locks.LEADER):
            self._stand_by()
        else:
            await take_over()
            self.is_leading = True

    async def run(self, take_over: Job, lead: Job) -> None:
        """Until cancelled. `lead` is cancelled as soon as another could be leading."""
        while True:
            try:
                async with self._database.lock(locks.LEADER, while_taken=self._wait):
                    if not self.is_leading:
                        await take_over()
                    if self.is_standby:
                        log.info("The other `run` has gone, so this one takes over.")
                    self.is_leading, self.is_standby = True, False
                    await self._lead(lead)
            except* DatabaseError as errors:
                self.is_leading = False
                self._outage.note("leading", DatabaseError(str(errors.exceptions[0])))
            await asyncio.sleep(_POLL_SECONDS)

    async def _lead(self, lead: Job) -> None:
        """A database that grants the lock may still refuse the work, so an outage ends only once that has held up."""
        recovery = asyncio.get_running_loop().call_later(_SETTLED_SECONDS, self._outage.note, "leading", None)
        try:
            await lead()
        finally:
            recovery.cancel()

    async def _wait(self) -> None:
        self._outage.note("leading", None)
        self._outage.note("checking", None)
        self._stand_by()
        await asyncio.sleep(_POLL_SECONDS)

    def _stand_by(self) -> None:
        if not self.is_standby:
            log.warning("Another `run` is using %s. This one stands by until that stops.", self._database.name)
        self.is_leading, self.is_standby = False, True
