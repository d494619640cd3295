"""Notices when the clock jumps, by comparing it with one that can't."""

import logging
import time
from collections.abc import Callable

from browserwatch.model.durations import format_duration

log = logging.getLogger(__name__)

JUMP_SECONDS = 30
_DOUBT_SECONDS = 86400


class WatchedClock:
    def __init__(self, wall: Callable[[], float], steady: Callable[[], float] = time.monotonic) -> None:
        self._wall, self._steady = wall, steady
        self._offset = self._trusted_offset = wall() - steady()
        self._doubted_until = 0.0
        self.jumps = 0

    def __call__(self) -> float:
        now, steady = self._wall(), self._steady()
        jump, self._offset = now - steady - self._offset, now - steady
        if abs(jump) > JUMP_SECONDS:
            self.jumps += 1
            self._doubted_until = steady + _DOUBT_SECONDS
            way = "forward" if jump > 0 else "back"
            log.warning("The clock jumped %s by %s. Planning the checks again.", way, format_duration(round(abs(jump))))
        elif steady >= self._doubted_until:
            self._trusted_offset = self._offset
        return now

    def at_least(self) -> float:
        """The time for deciding what to delete. It believes a jump forward only once that has stood for a day."""
        return min(self(), self._steady() + self._trusted_offset)
