"""Stores checks, those that end together in one commit."""

import asyncio

from browserwatch.core.state import Record
from browserwatch.history import checks
from browserwatch.history.batches import Batcher
from browserwatch.history.database import Database, DatabaseError
from browserwatch.service.outage import Outage

_RETRY_SECONDS = 2


class Storer:
    def __init__(self, database: Database, outage: Outage | None) -> None:
        """With `outage`, it keeps a record until the database takes it, since the page may not show that again."""
        self._database, self._outage = database, outage
        self._batcher = Batcher[Record, bool](self._commit)

    async def store(self, records: list[Record]) -> None:
        """Cancelling the call doesn't withdraw the records."""
        if not all(await asyncio.gather(*map(self._batcher, records))):
            raise DatabaseError(f"Another process checked {records[0].monitor} meanwhile. Check it again.")

    async def _commit(self, records: list[Record]) -> list[bool]:
        if self._outage is None:
            return await self._database.write(checks.store, records)
        while True:
            try:
                taken = await self._database.write(checks.store, records)
            except DatabaseError as error:
                self._outage.note("storing", error)
                if not error.may_pass:
                    raise
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                self._outage.note("storing", None)
                return taken
