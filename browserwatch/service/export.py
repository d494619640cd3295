"""Keeps the metrics in step with the database, whichever process wrote to it."""

import asyncio

from browserwatch.core.monitor import Monitor
from browserwatch.core.settings import Config
from browserwatch.core.state import State
from browserwatch.history import checks, outbox
from browserwatch.history.database import Database
from browserwatch.metrics import Metrics

# Few enough that checks get the event loop back within some tens of milliseconds.
_MONITORS_PER_STEP = 250


class Exporter:
    def __init__(self, database: Database, metrics: Metrics) -> None:
        self._database, self._metrics = database, metrics
        self._shown: dict[str, tuple[Monitor, int]] = {}
        self._one_at_a_time = asyncio.Lock()

    async def refresh(self, config: Config) -> None:
        """Redoes only the monitors that were checked or edited since the last time."""
        async with self._one_at_a_time:
            revisions = await self._database.read(checks.revisions)
            active = {name: monitor for name, monitor in config.monitors.items() if not monitor.paused}
            for name in self._shown.keys() - active.keys():
                self._metrics.forget(name)
                del self._shown[name]
            stale = [
                name
                for name, monitor in active.items()
                if (shown := self._shown.get(name)) is None
                or shown[0] is not monitor
                or shown[1] != revisions.get(name, 0)
            ]
            for start in range(0, len(stale), _MONITORS_PER_STEP):
                names = stale[start : start + _MONITORS_PER_STEP]
                states = await self._database.read(checks.load_states, names)
                self._metrics.show([(active[name], states.get(name) or State()) for name in names], config.secrets_for)
                self._shown |= {name: (active[name], revisions.get(name, 0)) for name in names}

            statuses = await self._database.read(outbox.receiver_statuses)
            counts = {name: statuses.get(name, outbox.ReceiverStatus()) for name in config.settings.receivers}
            self._metrics.receivers = {name: (one.pending, one.sent, one.errors) for name, one in counts.items()}
