"""How long a monitor goes between checks."""

from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim

from browserwatch.model.monitor import Monitor


def interval(monitor: Monitor) -> float:
    """Returns the longest time between two of the monitor's checks, in seconds."""
    return _longest_gap(monitor.cron, monitor.timezone) if monitor.cron else monitor.every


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
