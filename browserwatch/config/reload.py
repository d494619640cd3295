"""Reloads the configuration file when it changes."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from browserwatch.config.load import load
from browserwatch.config.settings import Config
from browserwatch.model.errors import UserError
from browserwatch.model.text import counted
from browserwatch.model.waiting import until_set

log = logging.getLogger(__name__)

_POLL_SECONDS = 1.0
_QUIET_SECONDS = 0.3


class ConfigFile:
    """The file and its latest valid configuration. It polls, which also notices a swapped symlink or a mounted file."""

    def __init__(self, path: Path, on_loaded: Callable[[Config], None] = lambda config: None) -> None:
        self.path, self._on_loaded = path, on_loaded
        self._seen = self._signature()
        self._reload_requested = asyncio.Event()
        self.config = load(path)
        # False while the file has an edit that was refused.
        self.is_current = True
        on_loaded(self.config)

    def request_reload(self) -> None:
        """Makes `wait_for_change` return even if the file hasn't changed."""
        self._reload_requested.set()

    async def wait_for_change(self) -> None:
        """Returns once the file has changed and is no longer being written."""
        while not self._reload_requested.is_set() and self._signature() == self._seen:
            await until_set(self._reload_requested, _POLL_SECONDS)
        self._reload_requested.clear()
        while (signature := self._signature()) != self._seen:
            self._seen = signature
            await asyncio.sleep(_QUIET_SECONDS)

    async def reload(self) -> None:
        """Loads the file again. If it is invalid, logs why and keeps the previous configuration."""
        old = self.config.settings
        try:
            self.config = await asyncio.to_thread(self._load)
        except UserError as error:
            log.error("The file was not reloaded, so the monitors stay as they were.\n%s", error)
            self.is_current = False
            return
        self.is_current, new = True, self.config.settings
        self._on_loaded(self.config)
        if (old.browser, old.database, old.server.listen) != (new.browser, new.database, new.server.listen):
            log.warning("Changes to `browser`, `database` and `server.listen` take effect at the next start.")
        log.info("Reloaded %s: %s.", self.path, counted(len(self.config.monitors), "monitor"))

    def _load(self) -> Config:
        """Loads the file. Unchanged monitors stay the same objects, which is how other code recognises them."""
        loaded, before = load(self.path), self.config.monitors
        monitors = {name: before[name] if before.get(name) == one else one for name, one in loaded.monitors.items()}
        return replace(loaded, monitors=monitors)

    def _signature(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
