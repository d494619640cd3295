"""Tells every receiver when a database outage has stopped the checks, and when they have resumed.

Other alerts wait in the database. These wait in memory, since the database is what has failed.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal
from uuid import uuid4

from browserwatch.config.settings import Config
from browserwatch.model.alerts import Alert, Notice
from browserwatch.model.errors import Failure
from browserwatch.notify import sending
from browserwatch.notify.message import Message, SendError
from browserwatch.storage.outage import Outage

log = logging.getLogger(__name__)

# A restart of PostgreSQL or a brief lock is over sooner, and alerts nobody.
ALERT_AFTER_SECONDS = 30
# The database must work this long for an outage to be over, so that one which comes and goes is alerted once.
RESUMED_AFTER_SECONDS = 15
_POLL_SECONDS, _RETRY_SECONDS = 1, 30

# For ordinary users, since the real error names the operator's paths and hosts.
_GENERIC_CAUSE = "Its database can't be written."


@dataclass
class _Incident:
    started_at: float
    # On the monotonic clock, when the database was first and last seen to fail.
    first_seen: float
    last_seen: float
    # The receivers that were alerted, once they have been.
    alerted: list[str] | None = None
    cause: str = ""


class OutageAlerts:
    """Sends one `failing` and one `recovered` alert about the service itself for each lasting outage."""

    def __init__(
        self,
        outage: Outage,
        config: Callable[[], Config],
        is_standby: Callable[[], bool],
        clock: Callable[[], float] = time.time,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self._outage, self._config, self._is_standby = outage, config, is_standby
        self._clock, self._monotonic = clock, monotonic
        self._incident: _Incident | None = None
        # By receiver, the task that sends its latest alert. Each waits for the one before.
        self._sending: dict[str, asyncio.Task[None]] = {}

    async def run(self) -> None:
        """Watches for outages until cancelled."""
        try:
            while True:
                self.poll()
                await asyncio.sleep(_POLL_SECONDS)
        finally:
            for task in self._sending.values():
                task.cancel()

    def poll(self) -> list[asyncio.Task[None]]:
        """Starts sending whatever alerts are now due, and returns their tasks. A standby leaves that to the leader."""
        now, incident = self._monotonic(), self._incident
        if (error := self._outage.cause) and not self._is_standby():
            incident = self._incident = incident or _Incident(self._clock(), now, now)
            incident.last_seen = now
            if incident.alerted is None and now - incident.first_seen >= ALERT_AFTER_SECONDS:
                incident.alerted, incident.cause = list(self._config().settings.receivers), str(error)
                return self._alert_all(incident, "failing")
        elif incident and not error and now - incident.last_seen >= RESUMED_AFTER_SECONDS:
            self._incident = None
            return self._alert_all(incident, "recovered")
        return []

    def _alert_all(self, incident: _Incident, kind: Literal["failing", "recovered"]) -> list[asyncio.Task[None]]:
        config, notice_id, tasks = self._config(), str(uuid4()), []
        at = incident.started_at + incident.last_seen - incident.first_seen
        url = config.settings.server.public_url or ""
        for name in incident.alerted or ():
            cause = _GENERIC_CAUSE if name in config.user_receivers else config.secrets.mask(incident.cause)
            alert = Alert(kind, failure=Failure("storage", cause), failing_since=incident.started_at)
            notice = Notice(notice_id, at, "", "browserwatch", url, (alert,), timezone=config.settings.timezone)
            self._sending[name] = asyncio.create_task(self._send(name, Message((notice,)), self._sending.get(name)))
            tasks.append(self._sending[name])
        return tasks

    async def _send(self, name: str, message: Message, earlier: asyncio.Task[None] | None) -> None:
        """Sends after the receiver's `earlier` alert, and retries for as long as that may help."""
        if earlier:
            await earlier
        while name in (config := self._config()).settings.receivers:
            try:
                await sending.send(message, config.target(name))
                return
            except SendError as error:
                log.warning("%s could not be told about the outage. %s", name, error)
                if error.kind != "temporary":
                    return
                await asyncio.sleep(max(_RETRY_SECONDS, error.retry_after))
