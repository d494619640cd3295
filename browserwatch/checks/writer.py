"""Stores checks, those that end together in one commit."""

import asyncio

from browserwatch.checks import store
from browserwatch.model.state import CheckRecord
from browserwatch.storage.batches import Batcher
from browserwatch.storage.database import Database, DatabaseError
from browserwatch.storage.outage import Outage

_RETRY_SECONDS = 2


class CheckWriter:
    def __init__(self, database: Database, outage: Outage | None) -> None:
        """With `outage`, it keeps a record until the database takes it, since the page may not show that again."""
        self._database, self._outage = database, outage
        self._batcher = Batcher[CheckRecord, bool](self._commit)

    async def store(self, records: list[CheckRecord]) -> None:
        """Cancelling the call doesn't withdraw the records."""
        if not all(await asyncio.gather(*map(self._batcher, records))):
            raise DatabaseError(f"Another process checked {records[0].monitor} meanwhile. Check it again.")

    async def _commit(self, records: list[CheckRecord]) -> list[bool]:
        if self._outage is None:
            return await self._database.write(store.store, records)
        while True:
            try:
                taken = await self._database.write(store.store, records)
            except DatabaseError as error:
                self._outage.note("storing", error)
                if not error.may_pass:
                    raise
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                self._outage.note("storing", None)
                return taken
