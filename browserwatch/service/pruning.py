"""Applies `history.keep`."""

from browserwatch.core.settings import Config
from browserwatch.history import entries
from browserwatch.history.database import Database


async def prune(database: Database, config: Config, now: float) -> None:
    """In many short transactions, so that checks are stored in between."""
    keep = config.settings.history.keep
    after: int | None = 0
    while keep and after is not None:
        after = await database.write(entries.prune, now - keep, after)
