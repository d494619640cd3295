"""A receiver's quiet hours, such as 22:00-07:00."""

import re
from datetime import datetime
from functools import lru_cache
from itertools import count
from zoneinfo import ZoneInfo

_TIME = r"(\d{1,2})(?::([0-5]\d))?"
_DAY = 24 * 60


def parse_quiet(written: str) -> tuple[int, int]:
    """Returns the start and the end in minutes after midnight, or raises ValueError."""
    if parts := re.fullmatch(rf"{_TIME} *[-–—] *{_TIME}", written.strip()):
        start, end = (int(parts[group]) * 60 + int(parts[group + 1] or 0) for group in (1, 3))
        if max(start, end) <= _DAY:
            if start % _DAY == end % _DAY:
                raise ValueError("`quiet` ends when it starts, so nothing would ever be sent. Change one of the times.")
            return start % _DAY, end % _DAY
    raise ValueError(f"{written!r} is not a span of the day. Write it on the 24-hour clock, like 22:00-07:00.")


def after_quiet(quiet: str, timezone: str, at: float) -> float:
    """Returns `at` or, if that is within the quiet hours, their end."""
    return max(at, 60 * _first_open_minute(quiet, timezone, int(at // 60)))


@lru_cache(maxsize=1024)
def _first_open_minute(quiet: str, timezone: str, since: int) -> int:
    """Reads the local clock at each minute, which stays right when daylight saving skips or repeats the end."""
    (start, end), zone = parse_quiet(quiet), ZoneInfo(timezone)

    def is_open(minute: int) -> bool:
        local = datetime.fromtimestamp(minute * 60, zone)
        return (local.hour * 60 + local.minute - start) % _DAY >= (end - start) % _DAY

    return next(filter(is_open, count(since)))
