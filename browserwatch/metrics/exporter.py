"""Keeps the metrics in step with the database, whichever process wrote to it."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from browserwatch.checks import store
from browserwatch.config.settings import Config
from browserwatch.metrics.registry import Metrics
from browserwatch.model.monitor import Monitor
from browserwatch.model.pauses import Pauses
from browserwatch.notify import outbox
from browserwatch.storage.database import Database

# Few enough that checks get the event loop back within some tens of milliseconds.
_MONITORS_PER_STEP = 250
_POLL_SECONDS, _CHECKS_PER_REFRESH = 2.0, 200


class Exporter:
    """Copies monitors' states and receivers' counts from the database into the metrics."""

    def __init__(self, database: Database, metrics: Metrics, clock: Callable[[], float] = time.time) -> None:
        self._database, self._metrics, self._clock = database, metrics, clock
        self._exported: dict[str, tuple[Monitor, int]] = {}
        self._lock = asyncio.Lock()
        self._checks_since = 0

    def count_check(self) -> None:
        self._checks_since += 1

    async def refresh_in_background(self, refresh: Callable[[], Awaitable[None]]) -> None:
        """Calls `refresh` after every few hundred checks until cancelled, so that a scrape has little left to do."""
        await refresh()
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if self._checks_since >= _CHECKS_PER_REFRESH:
                await refresh()

    async def clear(self) -> None:
        """Removes the series of all monitors and receivers."""
        async with self._lock:
            self._keep_only({})
            self._metrics.receivers = {}

    async def refresh(self, config: Config, pauses: Pauses) -> None:
        """Updates the receivers, and the monitors that were checked or edited since the last refresh."""
        async with self._lock:
            self._checks_since = 0
            revisions = await self._database.read(store.revisions)
            # The change that stops a `once` monitor must still reach Prometheus.
            stopped = {name for name, pause in pauses.stored.items() if pause.reason == "once"}
            active = {
                name: one
                for name, one in config.monitors.items()
                if one.is_checked and (name in stopped or not pauses.of(one)) and config.is_exported(one)
            }
            self._metrics.stopped = stopped
            self._keep_only(active)
            stale = [
                name
                for name, monitor in active.items()
                if (shown := self._exported.get(name)) is None
                or shown[0] is not monitor
                or shown[1] != revisions.get(name, 0)
            ]
            for start in range(0, len(stale), _MONITORS_PER_STEP):
                names = stale[start : start + _MONITORS_PER_STEP]
                states = await self._database.read(store.load_states, names)
                monitors = [active[name].shown(self._clock()) for name in names]
                self._metrics.update(list(zip(monitors, states, strict=True)), config.secrets_for)
                self._exported |= {name: (active[name], revisions.get(name, 0)) for name in names}

            statuses = await self._database.read(outbox.receiver_statuses)
            exported = filter(config.is_exported, config.settings.receivers)
            counts = {name: statuses.get(name, outbox.ReceiverStatus()) for name in exported}
            self._metrics.receivers = {name: (one.pending, one.sent, one.errors) for name, one in counts.items()}

    def _keep_only(self, monitors: dict[str, Monitor]) -> None:
        for name in self._exported.keys() - monitors.keys():
            self._metrics.remove(name)
            del self._exported[name]
