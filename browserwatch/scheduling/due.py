"""Computes when a monitor is due."""

import math
import zlib
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim

from browserwatch.model.cron import next_of_cron
from browserwatch.model.monitor import Monitor

# Monitors that are overdue at a start are spread over this many seconds at most.
_CATCH_UP_SECONDS = 60
_CATCH_UP_PER_SECOND = 10


def next_due(monitor: Monitor, after: float) -> float:
    """Returns the first scheduled time that is later than `after`."""
    if monitor.cron:
        return next_of_cron(monitor.cron, monitor.timezone, after)
    phase = _phase(monitor) * monitor.every
    due = (math.floor((after - phase) / monitor.every) + 1) * monitor.every + phase
    return due if due > after else due + monitor.every


def first_due(monitor: Monitor, checked_at: float | None, now: float, batch_size: int) -> float:
    """Returns when to check a monitor that has just been loaded, as one of `batch_size`.

    However many checks it missed, it gets one. Overdue monitors are spread out so that they don't all start at once.
    """
    if checked_at is not None and (due := next_due(monitor, min(checked_at, now))) > now:
        return due
    window = min(_CATCH_UP_SECONDS, interval(monitor), batch_size / _CATCH_UP_PER_SECOND)
    return now + _phase(monitor) * window


def interval(monitor: Monitor) -> float:
    """Returns the longest time between two of the monitor's checks, in seconds."""
    return _longest_gap(monitor.cron, monitor.timezone) if monitor.cron else monitor.every


def _phase(monitor: Monitor) -> float:
    """Returns a number from 0 to 1 for the URL, which spreads pages out and keeps monitors of one page together."""
    return zlib.crc32(monitor.url.encode()) / 2**32


@lru_cache(maxsize=4096)
def _longest_gap(cron: str, timezone: str) -> float:
    """Returns the longest gap between two times of a cron schedule, in seconds.

    It looks at the times within one day, and at the days over four years. Daylight saving may add an hour.
    """
    *clock, day, month, weekday = cron.split()
    start = datetime(2024, 1, 1, tzinfo=UTC)
    times = CronSim(" ".join([*clock, "* * *"]), datetime(2023, 12, 31, 23, 59, 59, tzinfo=UTC))
    seconds = [moment.timestamp() for moment in islice(times, 1441) if moment.date() == start.date()]
    within_a_day = max((later - earlier for earlier, later in pairwise(seconds)), default=0.0)
    days = islice(CronSim(f"0 12 {day} {month} {weekday}", start), 1500 if month != "*" else 60)
    between_days = max((later - earlier).total_seconds() for earlier, later in pairwise(days))
    overnight = between_days - (seconds[-1] - seconds[0])
    zone = ZoneInfo(timezone)
    shifts = zone.utcoffset(datetime(2024, 1, 1)) != zone.utcoffset(datetime(2024, 7, 1))
    longest = max(within_a_day, overnight)
    return longest + 3600 if shifts and longest > 3600 else longest
