"""When a receiver's next message may go. No I/O, and the time is passed in."""

import math
from dataclasses import dataclass

from browserwatch.model.cron import next_of_cron
from browserwatch.notify.message import ErrorKind

MAX_RETRY_AFTER = 3600
# The first and the longest wait after a failure, in seconds. Each wait is twice the last.
_BACK_OFF: dict[ErrorKind, tuple[float, float]] = {"passing": (1, 300), "rejected": (1, 900), "permanent": (60, 900)}
_ASIDE_SECONDS: dict[ErrorKind, float] = {"passing": 300, "rejected": 3600, "permanent": 3600}


@dataclass
class Allowance:
    """Lets `burst` messages go at once, and earns one more every so many seconds."""

    burst: int
    every: float
    _full_at: float = 0

    def next_at(self) -> float:
        return self._full_at - (self.burst - 1) * self.every

    def spend(self, now: float) -> None:
        self._full_at = min(max(self._full_at, now) + self.every, now + self.burst * self.every)


class SendRate:
    """What holds a receiver's messages back. Whatever piles up meanwhile goes as one message."""

    _last_at: float
    _retry_at: float

    def __init__(self) -> None:
        self._start_afresh()

    def next_at(self, has_changes: bool, now: float) -> float:
        if now < self._last_at:
            self._start_afresh()  # the clock was put back, and every wait with it
        return max(self._retry_at, self._messages.next_at(), 0 if has_changes else self._outages.next_at())

    def sent(self, has_changes: bool, now: float) -> None:
        self._last_at, self._failures, self._retry_at = now, 0, 0
        self._messages.spend(now)
        if not has_changes:
            self._outages.spend(now)

    def failed(self, trouble: ErrorKind, now: float) -> None:
        first, longest = _BACK_OFF[trouble]
        self._last_at, self._retry_at = now, now + min(first * 2 ** min(self._failures, 20), longest)
        self._failures += 1

    def _start_afresh(self) -> None:
        self._last_at, self._retry_at, self._failures = 0.0, 0.0, 0
        # Slack takes a message a second, and short bursts.
        self._messages = Allowance(burst=5, every=1)
        # When a network drops, its monitors fail one by one over their whole interval.
        self._outages = Allowance(burst=4, every=300)


def unless_put_back(stored: float, now: float) -> float:
    """A time further ahead than is ever stored means that the clock was put back. It counts as long past."""
    return stored if stored <= now + max(MAX_RETRY_AFTER, *_ASIDE_SECONDS.values()) else 0


def digest_at(schedule: str | float, oldest: float, timezone: str) -> float:
    """It follows from the oldest waiting notice alone, so a restart can neither skip a digest nor repeat one."""
    if isinstance(schedule, str):
        return next_of_cron(schedule, timezone, oldest)
    return oldest + schedule


def aside_until(trouble: ErrorKind, now: float) -> float:
    """On a grid, so that all that was set aside falls due together and is tried as one message."""
    step = _ASIDE_SECONDS[trouble]
    return (math.floor(now / step) + 1) * step
