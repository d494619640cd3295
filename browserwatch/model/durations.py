"""Parses and formats durations such as `1h30m`."""

import re

_UNITS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_PART = re.compile(
    r"(\d+(?:\.\d+)?) ?(ms|w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?) ?"
)
_MAX_SECONDS = 100 * 365 * 86400


def parse_duration(typed: object) -> float:
    """Returns the seconds in `90s`, `1h30m`, `7d` or a bare number, or raises ValueError."""
    text = " ".join(str(typed).lower().split())
    if re.fullmatch(r"\d+(\.\d+)?", text):
        seconds = float(text)
    elif text and not _PART.sub("", text):
        seconds = sum(float(count) * _UNITS.get(unit, _UNITS[unit[0]]) for count, unit in _PART.findall(text))
    else:
        raise ValueError(f"{typed!r} is not a duration. Write it like 90s, 15m, 1h30m or 7d.")
    if not 0 < seconds <= _MAX_SECONDS:
        raise ValueError(f"{typed!r} is out of range. Give a duration above zero and under 100 years.")
    return seconds


def format_duration(seconds: float) -> str:
    """Returns a duration in its two largest units, as in `1h30m`."""
    if seconds < 60:
        return f"{round(seconds, 1):g}s"
    parts, left = list[str](), round(seconds)
    for unit in "dhms":
        count, left = divmod(left, int(_UNITS[unit]))
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return "".join(parts[:2])
