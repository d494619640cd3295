"""Applies `history.keep`."""

import asyncio
import logging
from collections.abc import Callable

from browserwatch.config.settings import Config
from browserwatch.storage import history
from browserwatch.storage.database import Database, DatabaseError

log = logging.getLogger(__name__)

_EVERY_SECONDS = 3600


async def prune(database: Database, config: Config, now: float) -> None:
    """In many short transactions, so that checks are stored in between."""
    keep = config.settings.history.keep
    after: int | None = 0
    while keep and after is not None:
        after = await database.write(history.prune, now - keep, after)


async def keep_pruning(database: Database, config: Callable[[], Config], clock: Callable[[], float]) -> None:
    """Until cancelled."""
    while True:
        try:
            await prune(database, config(), clock())
        except DatabaseError as error:
            log.error("Old history could not be removed. %s", error)
        await asyncio.sleep(_EVERY_SECONDS)
