"""Keeps the metrics in step with the database, whichever process wrote to it."""

import asyncio
from collections.abc import Awaitable, Callable

from browserwatch.checks import store
from browserwatch.config.settings import Config
from browserwatch.metrics.registry import Metrics
from browserwatch.model.monitor import Monitor
from browserwatch.notify import outbox
from browserwatch.storage.database import Database

# Few enough that checks get the event loop back within some tens of milliseconds.
_MONITORS_PER_STEP = 250
_LOOK_SECONDS, _CHECKS_PER_REFRESH = 2.0, 200


class Exporter:
    def __init__(self, database: Database, metrics: Metrics) -> None:
        self._database, self._metrics = database, metrics
        self._shown: dict[str, tuple[Monitor, int]] = {}
        self._one_at_a_time = asyncio.Lock()
        self._checks_since = 0

    def note_check(self) -> None:
        self._checks_since += 1

    async def keep_ahead(self, refresh: Callable[[], Awaitable[None]]) -> None:
        """Until cancelled, so that no scrape finds much left to do."""
        await refresh()
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            if self._checks_since >= _CHECKS_PER_REFRESH:
                await refresh()

    async def clear(self) -> None:
        async with self._one_at_a_time:
            self._keep_only({})
            self._metrics.receivers = {}

    async def refresh(self, config: Config) -> None:
        """Redoes only the monitors that were checked or edited since the last time."""
        async with self._one_at_a_time:
            self._checks_since = 0
            revisions = await self._database.read(store.revisions)
            active = {name: one for name, one in config.monitors.items() if not one.paused and config.is_exported(one)}
            self._keep_only(active)
            stale = [
                name
                for name, monitor in active.items()
                if (shown := self._shown.get(name)) is None
                or shown[0] is not monitor
                or shown[1] != revisions.get(name, 0)
            ]
            for start in range(0, len(stale), _MONITORS_PER_STEP):
                names = stale[start : start + _MONITORS_PER_STEP]
                states = await self._database.read(store.load_states, names)
                monitors = [active[name] for name in names]
                self._metrics.show(list(zip(monitors, states, strict=True)), config.secrets_for)
                self._shown |= {name: (active[name], revisions.get(name, 0)) for name in names}

            statuses = await self._database.read(outbox.receiver_statuses)
            exported = filter(config.is_exported, config.settings.receivers)
            counts = {name: statuses.get(name, outbox.ReceiverStatus()) for name in exported}
            self._metrics.receivers = {name: (one.pending, one.sent, one.errors) for name, one in counts.items()}

    def _keep_only(self, monitors: dict[str, Monitor]) -> None:
        for name in self._shown.keys() - monitors.keys():
            self._metrics.forget(name)
            del self._shown[name]
