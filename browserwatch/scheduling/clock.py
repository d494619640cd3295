"""Detects jumps of the wall clock by comparing it with the monotonic clock."""

import logging
import time
from collections.abc import Callable

from browserwatch.model.durations import format_duration

log = logging.getLogger(__name__)

JUMP_SECONDS = 30
_DISTRUST_SECONDS = 86400


class JumpDetectingClock:
    """Returns the wall clock's time when called, and logs and counts its jumps."""

    def __init__(self, wall: Callable[[], float], monotonic: Callable[[], float] = time.monotonic) -> None:
        self._wall, self._monotonic = wall, monotonic
        self._offset = self._trusted_offset = wall() - monotonic()
        self._distrusted_until = 0.0
        self.jumps = 0

    def __call__(self) -> float:
        now, monotonic = self._wall(), self._monotonic()
        jump, self._offset = now - monotonic - self._offset, now - monotonic
        if abs(jump) > JUMP_SECONDS:
            self.jumps += 1
            self._distrusted_until = monotonic + _DISTRUST_SECONDS
            direction = "forward" if jump > 0 else "back"
            log.warning(
                "The clock jumped %s by %s. Planning the checks again.", direction, format_duration(round(abs(jump)))
            )
        elif monotonic >= self._distrusted_until:
            self._trusted_offset = self._offset
        return now

    def trusted_time(self) -> float:
        """Returns the time to use for deleting old history. It ignores a jump forward until that has lasted a day."""
        return min(self(), self._monotonic() + self._trusted_offset)
