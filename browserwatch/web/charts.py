"""Computes the geometry of charts and sparklines. Coordinates are percentages, so a chart fits any width."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from zoneinfo import ZoneInfo

from browserwatch.model.dates import show_unix_time
from browserwatch.web.formatting import format_number

Point = tuple[float, float | None]


@dataclass(frozen=True, slots=True)
class Chart:
    """What the template needs to draw one number's history. `line` and `area` are SVG paths."""

    name: str
    key: str
    latest: float | None
    low: float | None = None
    high: float | None = None
    line: str = ""
    area: str = ""
    # A tick is a position and a label. A marker is an x, a y and a tooltip.
    y_ticks: Sequence[tuple[float, str]] = ()
    x_ticks: Sequence[tuple[float, str]] = ()
    markers: Sequence[tuple[float, float, str]] = ()
    # Set if the numbers are dates, which are shown in this time zone.
    date_zone: str | None = None

    def date(self, number: float | None) -> str:
        return "(none)" if number is None else show_unix_time(number, self.date_zone or "UTC")


def chart(name: str, key: str, points: list[Point], now: float, timezone: str, date_zone: str | None = None) -> Chart:
    """Returns a step chart, since a number holds until a check sees another. The line breaks where it was absent."""
    known = [number for _, number in points if number is not None]
    if not known:
        return Chart(name, key, None)
    start, zone = points[0][0], ZoneInfo(timezone)
    span = max(now - start, points[-1][0] - start, 1)
    y_ticks = sorted({min(known), max(known)}) if date_zone else _y_ticks(min(known), max(known))

    def label(number: float, brief: bool = False) -> str:
        if not date_zone:
            return format_number(number, brief=brief)
        shown = show_unix_time(number, date_zone)
        return " ".join(shown.split()[:2]) if brief else shown

    y_of = _scale(y_ticks[0], y_ticks[-1])
    xs = [*(round((at - start) / span * 100, 2) for at, _ in points), 100]
    steps = [(xs[index], xs[index + 1], number) for index, (_, number) in enumerate(points)]
    line = area = ""
    for present, run in groupby(steps, lambda step: step[2] is not None):
        if present:
            held = list(run)
            path = "".join(f"V{y_of(number or 0)}H{until}" for _, until, number in held)
            line += f"M{held[0][0]} {y_of(held[0][2] or 0)}{path}"
            area += f"M{held[0][0]} 100{path}V100Z"
    time_format = (
        "%H:%M:%S" if span < 600 else "%H:%M" if span < 86400 else "%-d %b %H:%M" if span < 4 * 86400 else "%-d %b %Y"
    )
    return Chart(
        *(name, key, points[-1][1], min(known), max(known), line, area),
        y_ticks=[(y_of(tick), label(tick, brief=True)) for tick in y_ticks],
        x_ticks=[(x, datetime.fromtimestamp(start + span * x / 100, zone).strftime(time_format)) for x in (0, 50, 100)],
        markers=[
            (x, y_of(number), f"{label(number)} from {datetime.fromtimestamp(at, zone):%-d %b, %H:%M}")
            for x, (at, number) in zip(xs, points, strict=False)
            if number is not None
        ],
        date_zone=date_zone,
    )


def sparkline(points: list[Point]) -> str:
    """Returns an SVG path through the readings, evenly spaced, or an empty string if there are fewer than two."""
    known = [number for _, number in points if number is not None]
    if len(known) < 2:
        return ""
    y_of = _scale(min(known), max(known))
    return "M" + "L".join(f"{index / (len(known) - 1) * 100:.1f} {y_of(number)}" for index, number in enumerate(known))


def _scale(low: float, high: float) -> Callable[[float], float]:
    # The numbers are halved first, because their difference could overflow a float.
    extent = high / 2 - low / 2
    return lambda number: round(100 - (number / 2 - low / 2) / extent * 100, 2) if extent else 50


def _y_ticks(low: float, high: float) -> list[float]:
    """Returns round numbers for the grid lines, from at most `low` to at least `high`."""
    rough = high / 3 - low / 3
    if not 1e-12 < rough < 1e300 or rough < abs(high) * 1e-12:
        return sorted({low, high})
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    if low.is_integer() and high.is_integer():
        step = max(step, 1)
    return [float(f"{index * step:.14g}") for index in range(math.floor(low / step), math.ceil(high / step) + 1)]
