"""Expands a configuration by what its sources last listed, whichever process read them."""

import asyncio
import logging
from collections.abc import Collection

from browserwatch.checks import store
from browserwatch.checks.sources import queries
from browserwatch.config.expansion import Expander
from browserwatch.config.settings import Config
from browserwatch.model.children import PAGES
from browserwatch.model.values import Values
from browserwatch.storage.database import Database


class Follower:
    """Caches each source's stored list, and the monitors that were made from it."""

    def __init__(self, database: Database) -> None:
        self._database, self._expander = database, Expander()
        self._pages: dict[str, list[str]] = {}
        self._baseline_ids: dict[str, int | None] = {}

    async def is_outdated(self, name: str) -> bool:
        """Returns whether a source's stored list is not the one that was last loaded."""
        return (await self._database.read(queries.baseline_ids, [name])).get(name) != self._baseline_ids.get(name)

    async def refresh(self, config: Config) -> None:
        """Loads the lists that have changed."""
        names = [name for name, one in config.monitors.items() if one.for_each and one.for_each.is_followed]
        ids = await self._database.read(queries.baseline_ids, names) if names else {}
        changed = [name for name in names if ids.get(name) != self._baseline_ids.get(name)]
        priors = await self._database.read(store.load_prior_states, changed) if changed else []
        for name, prior in zip(changed, priors, strict=True):
            self.remember(name, prior.baseline or {})
            self._baseline_ids[name] = ids.get(name)

    def remember(self, name: str, values: Values) -> None:
        """Takes a source's list from a check, which need not have been stored."""
        pages = values.get(PAGES)
        self._pages[name] = pages if isinstance(pages, list) else []

    def pages_of(self, name: str) -> list[str]:
        return self._pages.get(name, [])

    def expand(self, written: Config) -> Config:
        """Returns the configuration with all its children, by the lists that were last loaded."""
        return self._expander.expand(written, self._pages)

    async def expand_in_thread(self, written: Config) -> Config:
        """Does as `expand`, without holding up checks."""
        if not any(one.for_each for one in written.monitors.values()):
            return self.expand(written)
        return await asyncio.to_thread(self.expand, written)

    async def pick(self, written: Config, names: Collection[str]) -> Config:
        """Returns the configuration with only those of its children that are named."""
        await self.refresh(written)
        return self._expander.pick(written, self._pages, names)

    def log_notes(self, config: Config, level: int = logging.WARNING) -> None:
        self._expander.log_notes(config, level)
