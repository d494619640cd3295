"""Computes when a monitor is due."""

import math
import zlib

from browserwatch.model.cron import next_of_cron
from browserwatch.model.intervals import interval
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


def _phase(monitor: Monitor) -> float:
    """Returns a number from 0 to 1 for the URL, which spreads pages out and keeps monitors of one page together."""
    return zlib.crc32(monitor.url.encode()) / 2**32
