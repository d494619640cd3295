"""Works out when a receiver's next message may go. It does no I/O, and the time is passed in."""

import math
from dataclasses import dataclass

from browserwatch.model.cron import next_of_cron
from browserwatch.notify.message import ErrorKind
from browserwatch.notify.priority import Priority

MAX_RETRY_AFTER = 3600
# How long the changes of a value that alerts on most checks are gathered.
FREQUENT_SECONDS = 3600
# The first and the longest wait after a failure, in seconds. Each wait is twice the last.
_BACK_OFF: dict[ErrorKind, tuple[float, float]] = {"temporary": (1, 300), "rejected": (1, 900), "permanent": (60, 900)}
_SET_ASIDE_SECONDS: dict[ErrorKind, float] = {"temporary": 300, "rejected": 3600, "permanent": 3600}


@dataclass
class TokenBucket:
    """Lets `burst` messages go at once, and earns one more every so many seconds."""

    burst: int
    every: float
    _full_at: float = 0

    def next_at(self) -> float:
        return self._full_at - (self.burst - 1) * self.every

    def take(self, now: float) -> None:
        self._full_at = min(max(self._full_at, now) + self.every, now + self.burst * self.every)


class SendRate:
    """One receiver's rate limits and back-off. Alerts that pile up meanwhile go as one message."""

    _last_at: float
    _retry_at: float

    def __init__(self) -> None:
        self._reset()

    def next_at(self, priority: Priority, now: float) -> float:
        if now < self._last_at:
            self._reset()  # the clock was put back, and every wait with it
        return max(self._retry_at, self._messages.next_at(), *(one.next_at() for one in self._limits.get(priority, ())))

    def record_sent(self, priority: Priority, now: float) -> None:
        self._last_at, self._failures, self._retry_at = now, 0, 0
        self._messages.take(now)
        for limit in self._limits.get(priority, ()):
            limit.take(now)

    def record_failure(self, kind: ErrorKind, now: float) -> None:
        first, longest = _BACK_OFF[kind]
        self._last_at, self._retry_at = now, now + min(first * 2 ** min(self._failures, 20), longest)
        self._failures += 1

    def end_back_off(self) -> None:
        self._failures, self._retry_at = 0, 0

    def _reset(self) -> None:
        self._last_at, self._retry_at, self._failures = 0.0, 0.0, 0
        # Slack takes a message a second, and short bursts.
        self._messages = TokenBucket(burst=5, every=1)
        self._limits = {
            # When a network drops, its monitors fail one by one over their whole interval.
            Priority.OUTAGE: [TokenBucket(burst=4, every=300)],
            # The second slows a burst that goes on.
            Priority.CHANGE: [TokenBucket(burst=3, every=30), TokenBucket(burst=8, every=180)],
        }


def unless_clock_went_back(stored: float, now: float) -> float:
    """Returns the stored time, or 0 if it is so far ahead that the clock must have been put back."""
    return stored if stored <= now + max(MAX_RETRY_AFTER, *_SET_ASIDE_SECONDS.values()) else 0


def digest_at(schedule: str | float, oldest: float, timezone: str) -> float:
    """Returns when a digest is due. This depends only on its oldest notice, so a restart changes nothing."""
    if isinstance(schedule, str):
        return next_of_cron(schedule, timezone, oldest)
    return oldest + schedule


def aside_until(kind: ErrorKind, now: float) -> float:
    """Returns when to retry what is set aside. Times are rounded, so that it all falls due together."""
    step = _SET_ASIDE_SECONDS[kind]
    return (math.floor(now / step) + 1) * step
