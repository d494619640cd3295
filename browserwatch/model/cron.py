"""Cron schedules."""

from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim


def next_of_cron(cron: str, timezone: str, after: float) -> float:
    """Returns the first time of the schedule that is later than `after`.

    In the hour that comes twice when clocks go back, the library may first answer with a time in the earlier one.
    """
    times = (moment.timestamp() for moment in CronSim(cron, datetime.fromtimestamp(after, ZoneInfo(timezone))))
    return next(time for time in times if time > after)
