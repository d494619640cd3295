"""One of many machines: takes checks from the queue, and does them as `run` does on its own."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import replace

from browserwatch.accounts.catalog import Catalog
from browserwatch.checks.checker import Checker
from browserwatch.checks.log import log_check
from browserwatch.config.reload import ConfigFile
from browserwatch.config.settings import Config
from browserwatch.engines.reader import Reader
from browserwatch.model.monitor import Monitor
from browserwatch.model.users import FILE, name_of, owner_of
from browserwatch.scheduling import job_queue
from browserwatch.scheduling.host_limits import FETCHES_AT_ONCE, for_reader
from browserwatch.storage.database import Database, DatabaseError
from browserwatch.storage.outage import Outage

log = logging.getLogger(__name__)

# More pages are taken than are at work, since some only wait for a slow server.
_TAKEN_PER_PAGE = 2
_RECONNECT_SECONDS = 2
_FILE_CATCHES_UP_SECONDS = 3


class Declined(Exception):
    """The worker doesn't have a monitor as `run` has it."""


class Worker:
    def __init__(self, file: ConfigFile, database: Database, reader: Reader, clock: Callable[[], float] = time.time):
        self._file, self._database, self._outage = file, database, Outage()
        self._checker = Checker(file.config, database, reader, clock, outage=self._outage, on_stored=log_check)
        self._host_limits = for_reader(reader, file.config.settings.browser)
        self._at_once = {"browser": reader.pages_at_once * _TAKEN_PER_PAGE, "http": FETCHES_AT_ONCE}
        self._declined = set[str]()

    async def run(self) -> None:
        """Until cancelled."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._reload())
            while True:
                try:
                    await job_queue.work(self._database, self._at_once, self._do)
                except DatabaseError as error:
                    self._outage.note("working", error)
                await asyncio.sleep(_RECONNECT_SECONDS)

    async def _do(self, versions: job_queue.Versions) -> None:
        try:
            config, group = await self._find(versions)
            async with self._host_limits.turn(group[0], due=0):
                await self._checker.check(group, config=config)
            self._outage.note("working", None)
        except DatabaseError as error:
            self._outage.note("working", error)
            raise
        except Declined:
            raise
        except Exception:
            log.exception("Checking %s went wrong.", next(iter(versions)))
            raise

    async def _find(self, versions: job_queue.Versions) -> tuple[Config, list[Monitor]]:
        """Checking with older settings would start a new baseline each time, and so hide changes."""
        for pause in (0, _FILE_CATCHES_UP_SECONDS):
            await asyncio.sleep(pause)
            config = await self._config_with(list(versions))
            group = [config.monitors[name] for name in versions if name in config.monitors]
            if {monitor.name: config.version_of(monitor) for monitor in group} == versions:
                return config, group
        if (name := next(iter(versions))) not in self._declined:
            self._declined.add(name)
            log.warning("%s is not here as `run` has it. Give this worker the same file, variables and version.", name)
        raise Declined

    async def _config_with(self, names: list[str]) -> Config:
        """Users' monitors are read afresh for each check, as they may have been edited."""
        file, catalog = self._file.config, Catalog(self._database)
        if not (owners := set(map(owner_of, names)) - {FILE}):
            return file
        for owner in owners:
            await catalog.load(file.settings, owner, [name_of(name) for name in names if owner_of(name) == owner])
        return catalog.merged_with(
            replace(file, monitors={name: file.monitors[name] for name in names if name in file.monitors})
        )

    async def _reload(self) -> None:
        while True:
            await self._file.change()
            await self._file.reload()
            self._declined.clear()
