"""Deletes history that is older than `history.keep`."""

import asyncio
import logging
from collections.abc import Callable

from browserwatch.config.settings import Config
from browserwatch.storage import history
from browserwatch.storage.database import Database, DatabaseError

log = logging.getLogger(__name__)

_EVERY_SECONDS = 3600


async def prune(database: Database, config: Config, now: float) -> None:
    """Deletes expired history in many short transactions, so that checks can be stored in between."""
    keep = config.settings.history.keep
    after: int | None = 0
    while keep and after is not None:
        after = await database.write(history.prune, now - keep, after)


async def prune_hourly(database: Database, config: Callable[[], Config], clock: Callable[[], float]) -> None:
    """Deletes expired history now and every hour, until cancelled."""
    while True:
        try:
            await prune(database, config(), clock())
        except DatabaseError as error:
            log.error("Old history could not be removed. %s", error)
        await asyncio.sleep(_EVERY_SECONDS)
