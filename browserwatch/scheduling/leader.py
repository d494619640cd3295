"""Elects one leader among the `run`s that share a database. The others stand by, and take over when it stops."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from browserwatch.storage import locks
from browserwatch.storage.database import Database, DatabaseError
from browserwatch.storage.outage import Outage

log = logging.getLogger(__name__)

_POLL_SECONDS, _RECOVERY_SECONDS = 1.0, 2.0

AsyncCallback = Callable[[], Awaitable[None]]


class Leadership:
    """This process's role: leader or standby."""

    def __init__(self, database: Database, outage: Outage) -> None:
        self._database, self._outage = database, outage
        # Both are false while the database is unreachable.
        self.is_leading = self.is_standby = False

    async def begin(self, take_over: AsyncCallback) -> None:
        """Determines the role before the server starts, so that its first responses are right."""
        if await self._database.is_locked(locks.LEADER):
            self._stand_by()
        else:
            await take_over()
            self.is_leading = True

    async def run(self, take_over: AsyncCallback, lead: AsyncCallback) -> None:
        """Competes for the leader's lock until cancelled. On getting it, awaits `take_over` and then `lead`.

        `lead` is cancelled as soon as the lock may have been lost.
        """
        while True:
            try:
                async with self._database.lock(locks.LEADER, while_taken=self._wait_as_standby):
                    if not self.is_leading:
                        await take_over()
                    if self.is_standby:
                        log.info("The other `run` has gone, so this one takes over.")
                    self.is_leading, self.is_standby = True, False
                    await self._lead(lead)
            except* DatabaseError as errors:
                self.is_leading = False
                self._outage.report("leading", DatabaseError(str(errors.exceptions[0])))
            await asyncio.sleep(_POLL_SECONDS)

    async def _lead(self, lead: AsyncCallback) -> None:
        """Awaits `lead`.

        An outage ends only after that has run for a while, as a database may grant locks yet refuse writes.
        """
        recovery = asyncio.get_running_loop().call_later(_RECOVERY_SECONDS, self._outage.report, "leading", None)
        try:
            await lead()
        finally:
            recovery.cancel()

    async def _wait_as_standby(self) -> None:
        self._outage.report("leading", None)
        self._outage.report("checking", None)
        self._stand_by()
        await asyncio.sleep(_POLL_SECONDS)

    def _stand_by(self) -> None:
        if not self.is_standby:
            log.warning("Another `run` is using %s. This one stands by until that stops.", self._database.name)
        self.is_leading, self.is_standby = False, True
