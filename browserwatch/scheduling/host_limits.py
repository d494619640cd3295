"""Says when a check may start: in its turn, and not while its server has asked to be left alone."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from time import monotonic

from browserwatch.engines.reader import Reader
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.model.durations import format_duration
from browserwatch.model.errors import Failure, SlowDown
from browserwatch.model.monitor import Monitor
from browserwatch.model.retry_after import Backoff
from browserwatch.model.state import State
from browserwatch.scheduling.slots import Slots

log = logging.getLogger(__name__)

FETCHES_AT_ONCE = 128
MAX_PER_HOST = {"browser": 8, "http": 24}


class HostLimits:
    def __init__(self, turns: dict[str, Slots]) -> None:
        """`turns` is by engine."""
        self._turns = turns
        self._holds: dict[str, Backoff] = {}

    @property
    def servers_on_hold(self) -> int:
        return sum(hold.until > monotonic() for hold in self._holds.values())

    @asynccontextmanager
    async def turn(self, monitor: Monitor, due: float, patience: float = 0) -> AsyncIterator[Failure | None]:
        """Hold it around a whole check. Past `patience` seconds on hold, it gives a failure to store instead."""
        while True:
            async with self._turns[monitor.engine].take(monitor.host, due):
                wait = self._wait(monitor)
                if not 0 < wait <= patience:
                    yield _on_hold(wait) if wait else None
                    return
            patience -= wait
            await asyncio.sleep(wait)

    def note(self, monitor: Monitor, state: State, seconds_ago: float = 0) -> None:
        """How a check of it ended. Call it before giving up the turn."""
        was_free = not self._wait(monitor)
        if state.failure is None:
            if was_free:
                self._holds.pop(monitor.server, None)
        elif (asked := state.retry_after) is not None:
            hold = self._holds.get(monitor.server, Backoff(-math.inf))
            self._holds[monitor.server] = hold.renewed(asked, monotonic() - seconds_ago)
            if was_free and (wait := self._wait(monitor)):
                log.warning("%s asked for fewer requests, so it gets none for %s.", monitor.server, _in_words(wait))

    def _wait(self, monitor: Monitor) -> float:
        hold = self._holds.get(monitor.server) if self._holds else None
        return max(0.0, hold.until - monotonic()) if hold else 0.0


def on_this_machine(pages: int, spare: Callable[[], int], per_host: int | None) -> HostLimits:
    """By default, one host never has all the pages."""
    pages_per_host = per_host or max(1, min(MAX_PER_HOST["browser"], pages * 3 // 4))
    fetches = Slots(FETCHES_AT_ONCE, per_host or MAX_PER_HOST["http"])
    return HostLimits({"browser": Slots(pages, pages_per_host, spare), "http": fetches})


def _on_hold(wait: float) -> Failure:
    said = f"The server asked for fewer requests, and gets none for another {_in_words(wait)}. Check it less often."
    return SlowDown("http_status", said, wait)


def _in_words(seconds: float) -> str:
    return format_duration(math.ceil(seconds))


def for_reader(reader: Reader, settings: BrowserSettings) -> HostLimits:
    """Returns the limits for checks that this process does itself."""
    return on_this_machine(reader.pages_at_once, reader.spare_turns, settings.per_host)
