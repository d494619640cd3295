"""The long-running service: scheduler, deliverer, metrics and reloading, joined up."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from browserwatch.alerts.wording import describe
from browserwatch.config.load import load
from browserwatch.core.errors import UserError
from browserwatch.core.monitor import Monitor
from browserwatch.core.settings import Config
from browserwatch.core.state import Record
from browserwatch.core.text import counted
from browserwatch.core.values import Values
from browserwatch.history import checks
from browserwatch.history.database import Database, DatabaseError
from browserwatch.metrics import Metrics
from browserwatch.reading.reader import Reader
from browserwatch.service.catalog import Catalog
from browserwatch.service.check import Checker
from browserwatch.service.delivery.deliverer import Deliverer
from browserwatch.service.export import Exporter
from browserwatch.service.pruning import prune
from browserwatch.service.reload import FileWatch
from browserwatch.service.schedule import Scheduler

log = logging.getLogger(__name__)

_STUCK_SECONDS = 30
_WRITE_PROBE_SECONDS = 4
_REFRESH_SECONDS = 2.0
_CHECKS_PER_REFRESH = 200
_PRUNE_EVERY_SECONDS = 3600


class Service:
    def __init__(
        self,
        watch: FileWatch,
        config: Config,
        database: Database,
        reader: Reader,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.database, self.watch, self.reader, self.clock = database, watch, reader, clock
        # `config` is the file's, with users' monitors and receivers beside its own.
        self.config = self._file = config
        self.catalog = Catalog(database)
        self._editing = asyncio.Lock()
        self._is_open = False
        self.metrics = Metrics()
        self.checker = Checker(config, database, reader, clock)
        self.scheduler = Scheduler(self.checker, self._checked, self.metrics.lag.observe, clock)
        self.deliverer = Deliverer(database, config, clock)
        self._exporter = Exporter(database, self.metrics)
        self._unexported = 0
        self.on_checked: list[Callable[[Record], None]] = []
        self.on_reloaded: list[Callable[[Config], None]] = []

    async def open(self) -> None:
        """Loads what users have made, and plans the checks. Call it before serving them."""
        if not self._is_open:
            self._is_open = True
            async with self.editing():
                await self.catalog.load(self._file.settings)
                await self.catalog.sweep_leftovers()

    async def run(self) -> None:
        """Until cancelled."""
        try:
            await self.open()
            async with asyncio.TaskGroup() as tasks:
                for part in (self.scheduler.run, self.deliverer.run, self._reload, self._export, self._prune):
                    tasks.create_task(part())
        finally:
            await self.catalog.close()

    @asynccontextmanager
    async def editing(self) -> AsyncIterator[Config]:
        """One edit at a time, of the file or of the catalog. It takes effect as the block ends."""
        async with self._editing:
            checked_at = await self.database.read(checks.check_times)
            yield self.config
            self.config = self.checker.config = self.catalog.beside(self._file)
            self.scheduler.follow(self.config.monitors, checked_at)
            self.deliverer.reconfigure(self.config)

    async def submit(self, monitor: Monitor, values: Values) -> Record:
        record = await self.checker.submit(monitor, values)
        self._checked(record)
        return record

    async def scrape(self) -> bytes:
        await self._refresh()
        self.metrics.browser_restarts = self.reader.browser_restarts
        return self.metrics.render()

    async def ailment(self) -> str | None:
        """What is wrong with the service itself. A watched page that is down is not."""
        if time.monotonic() - self.scheduler.beat_at > _STUCK_SECONDS:
            return "The scheduler is stuck."
        try:
            await asyncio.wait_for(self.database.write(lambda db: None), _WRITE_PROBE_SECONDS)
        except (TimeoutError, DatabaseError):
            return "The database can't be written."
        return "The database can't be written." if self.scheduler.storage_error else None

    async def reload(self) -> None:
        try:
            loaded = await asyncio.to_thread(self._load)
            async with self.editing():
                old, new = self._file.settings, loaded.settings
                if (old.timezone, old.server.allow_hosts) != (new.timezone, new.server.allow_hosts):
                    await self.catalog.load(new)
                self._file = loaded
                for listener in self.on_reloaded:
                    listener(loaded)
        except UserError as error:
            log.error("The file was not reloaded, so the monitors stay as they were.\n%s", error)
            self.metrics.reload_succeeded = False
            return
        if (old.browser, old.database, old.server.listen) != (new.browser, new.database, new.server.listen):
            log.warning("Changes to `browser`, `database` and `server.listen` take effect at the next start.")
        self.metrics.reload_succeeded = True
        await self._refresh()
        log.info("Reloaded %s: %s.", self.watch.path, counted(len(loaded.monitors), "monitor"))

    def _load(self) -> Config:
        """Monitors that didn't change stay the same objects, which is how the other parts tell."""
        loaded, before = load(self.watch.path), self._file.monitors
        monitors = {name: before[name] if before.get(name) == one else one for name, one in loaded.monitors.items()}
        return replace(loaded, monitors=monitors)

    def _checked(self, record: Record) -> None:
        if record.notice and record.receivers:
            self.deliverer.wake()
        self.metrics.duration.observe(record.verdict.state.seconds)
        self._unexported += 1
        _log(record)
        for listener in self.on_checked:
            listener(record)

    async def _reload(self) -> None:
        while True:
            await self.watch.change()
            await self.reload()

    async def _refresh(self) -> None:
        self._unexported = 0
        with suppress(DatabaseError):  # the last figures stand, and /healthz tells
            await self._exporter.refresh(self.config)

    async def _export(self) -> None:
        """Keeps ahead of scrapes, so that none finds much left to do."""
        await self._refresh()
        while True:
            await asyncio.sleep(_REFRESH_SECONDS)
            if self._unexported >= _CHECKS_PER_REFRESH:
                await self._refresh()

    async def _prune(self) -> None:
        while True:
            try:
                await prune(self.database, self.config, self.clock())
            except DatabaseError as error:
                log.error("Old history could not be removed. %s", error)
            await asyncio.sleep(_PRUNE_EVERY_SECONDS)


def _log(record: Record) -> None:
    verdict, about = record.verdict, {"monitor": record.monitor}
    if failure := verdict.state.failure:
        is_new = record.before.failure is None or record.before.failure.reason != failure.reason
        level = logging.WARNING if is_new else logging.DEBUG
        log.log(level, "%s failed (%s): %s", record.monitor, failure.reason, failure.message, extra=about)
    elif verdict.status != "unchanged" or record.before.failure:
        log.info("%s: %s", record.monitor, " ".join([verdict.status, *verdict.changed]), extra=about)
    for line in describe(record.notice) if record.notice else ():
        log.info("Alert: %s", line, extra=about)
