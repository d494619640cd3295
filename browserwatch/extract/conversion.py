"""Converts a number into the unit of its value, or says why it can't be."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from browserwatch.model.currencies import SHARED_MARKS, usual_code
from browserwatch.model.errors import ReadError
from browserwatch.model.text import one_line
from browserwatch.model.units import MEASURES, Measure, Quantity, measure_named, unit_of

TOO_LARGE = "The number is too large to hold. Read it as `type: text`."


@dataclass(frozen=True, slots=True)
class Shown:
    """A number in the unit that the page shows."""

    number: Fraction
    unit: str = ""
    # The mark that a currency was inferred from, if several currencies share it.
    shared_mark: str = ""
    # The word after a number that has no known unit. It may be a unit that isn't known.
    next_word: str = ""


@dataclass(frozen=True, slots=True)
class Target:
    """The unit that a number is wanted in. With none, it stays in the unit that the page shows."""

    unit: str = ""
    # True for the `unit` key, false for the baseline's unit.
    stated: bool = False

    @property
    def measure(self) -> Measure | None:
        return measure_of(self.unit)


def measure_of(unit: str) -> Measure | None:
    """Returns the measure that a stored unit is. Currencies, such as `Rs`, are never taken for one."""
    measure = measure_named(unit)
    return measure if measure and measure.symbol == unit else None


def convert(shown: Shown, target: Target) -> Shown | None:
    """Returns the number in the target's unit, or None if it can't be converted. A bare number is taken as it is."""
    if not target.unit:
        return shown
    if not shown.unit:
        return None if shown.next_word else Shown(shown.number, target.unit)
    found, wanted = measure_of(shown.unit), target.measure
    if not found or not wanted:
        return Shown(shown.number, target.unit) if not (found or wanted) and _same_money(shown, target) else None
    if wanted.symbol == "m" and found.dimension == "time" and not target.stated:
        wanted = MEASURES["min"]  # `45m` has become `1h 5m`, so it was minutes all along
    if found.dimension != wanted.dimension:
        return None
    return Shown(shown.number * found.size / wanted.size, wanted.symbol)


def in_unit(text: str, shown: Shown, target: Target) -> int | float:
    """Converts a number that was read from `text`, or raises a ReadError with the reason `unit`."""
    if (converted := convert(shown, target)) is None:
        raise _unit_error(text, shown, target)
    number = exact(converted.number)
    return Quantity(number, converted.unit) if converted.unit and isinstance(number, float) else number


def exact(number: Fraction | int | float) -> int | float:
    """Returns the number as a float, or as an int if it is whole and a float would lose digits."""
    if not -1e308 < number < 1e308:
        raise ReadError("not_a_number", TOO_LARGE)
    approximate = float(number)
    return int(number) if abs(approximate) >= 2**53 and number == int(number) else approximate + 0.0


def as_shown(number: int | float) -> Shown:
    """Wraps a number that needed no reading, such as one from JSON."""
    return Shown(Fraction(repr(exact(number))), unit_of(number))


class SharedUnits:
    """Brings numbers that stand side by side, as in a table, into one unit for each dimension: the first seen."""

    def __init__(self, units: Iterable[str]) -> None:
        self._by_dimension: dict[str, str] = {}
        for measure in filter(None, map(measure_of, dict.fromkeys(units))):
            self._by_dimension.setdefault(measure.dimension, measure.symbol)

    def convert(self, number: int | float) -> int | float:
        if (measure := measure_of(unit_of(number))) is None:
            return number
        return in_unit("", as_shown(number), Target(self._by_dimension.setdefault(measure.dimension, measure.symbol)))


def _unit_error(text: str, shown: Shown, target: Target) -> ReadError:
    """Returns the error for a number that `convert` refused."""
    found = f"is in {shown.unit}" if shown.unit else f"has {shown.next_word!r} where its unit should be"
    wanted = f"`unit` is {target.unit}" if target.stated else f"the baseline is in {target.unit}"
    if not shown.unit:
        advice = f"If it is in {target.unit}, cut out the number with `regex`."
    elif measure_of(shown.unit):
        advice = f"If that is right, set `unit: {shown.unit}` to start a new baseline."
    else:
        advice = (
            f"Pin the site's currency with `cookies` or `url`, or set `unit: {shown.unit}` to start a new baseline."
        )
    return ReadError("unit", f"{one_line(text, 80)!r} {found}, but {wanted}. {advice}")


def _same_money(shown: Shown, target: Target) -> bool:
    (found, _, found_per), (wanted, _, wanted_per) = shown.unit.partition("/"), target.unit.partition("/")
    if found_per and wanted_per and found_per != wanted_per:
        return False  # a yearly price is another offer than a monthly one, not twelve times it
    if target.stated and (wanted == shown.shared_mark or wanted in SHARED_MARKS.get(shown.shared_mark, ())):
        return True
    return usual_code(found) == usual_code(wanted)
