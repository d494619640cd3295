"""Writes finished checks to the database."""

import asyncio

from browserwatch.checks import store
from browserwatch.model.state import CheckRecord
from browserwatch.storage.batches import Batcher
from browserwatch.storage.database import Database, DatabaseError
from browserwatch.storage.outage import Outage

_RETRY_SECONDS = 2


class CheckWriter:
    """Stores checks, and commits those that finish together in one transaction."""

    def __init__(self, database: Database, outage: Outage | None) -> None:
        """With `outage`, a write is retried until it succeeds, since the page may never show that reading again."""
        self._database, self._outage = database, outage
        self._batcher = Batcher[CheckRecord, bool](self._commit)

    async def store(self, records: list[CheckRecord]) -> None:
        """Returns once the records are committed. Cancelling the call doesn't stop them from being stored."""
        if not all(await asyncio.gather(*map(self._batcher, records))):
            raise DatabaseError(f"Another process checked {records[0].monitor} meanwhile. Check it again.")

    async def _commit(self, records: list[CheckRecord]) -> list[bool]:
        if self._outage is None:
            return await self._database.write(store.store, records)
        while True:
            try:
                accepted = await self._database.write(store.store, records)
            except DatabaseError as error:
                self._outage.report("storing", error)
                if not error.is_transient:
                    raise
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                self._outage.report("storing", None)
                return accepted
