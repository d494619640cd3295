"""The units that a number can have.

A unit is stored as its symbol: a measure (`MB`), a rate (`Mbit/s`), a currency (`EUR`, `$`) or a price for each
measure (`EUR/kg`).
"""

import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from typing import Self, TypeAlias

from browserwatch.model.currencies import currency_named
from browserwatch.model.values import Row, Value, entries, show

# One value's units by row key. A value without rows has the empty key.
Units: TypeAlias = dict[str, str]


@dataclass(frozen=True, slots=True)
class Measure:
    """A unit that is not money. Those of one dimension convert into each other by their sizes."""

    symbol: str
    dimension: str
    size: Fraction

    def per(self, other: "Measure") -> "Measure":
        return Measure(f"{self.symbol}/{other.symbol}", f"{self.dimension}/{other.dimension}", self.size / other.size)


class Quantity(float):
    """A number that was read from a page, with its unit. It compares and is stored as the plain number."""

    __slots__ = ("unit",)
    unit: str

    def __new__(cls, number: float, unit: str = "") -> Self:
        quantity = super().__new__(cls, number)
        quantity.unit = unit
        return quantity


class ChosenPrice(Quantity):
    """A price that was chosen from several in a page's product data, so that other rules could choose another."""

    __slots__ = ()


_POWERS = {"n": -9, "µ": -6, "m": -3, "c": -2, "d": -1, "h": 2, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15}


def _metric(base: str, prefixes: str, size: int = 1) -> dict[str, Fraction | int]:
    return {base: size} | {prefix + base: size * Fraction(10) ** _POWERS[prefix] for prefix in prefixes}


# Months have no fixed length, so they don't convert into days. Imperial measures don't convert into metric ones,
# since a site that switches between them rounds, and the rounding would pass for a change.
_SIZES: dict[str, dict[str, Fraction | int]] = {
    "data": _metric("B", "kMGTP", 8)
    | _metric("bit", "kMGT")
    | {f"{prefix}iB": 8 * 1024**power for power, prefix in enumerate("KMGTP", 1)},
    "time": _metric("s", "nµm") | {"min": 60, "h": 3600, "d": 86400, "wk": 604800},
    "count rate": {"/s": 86400, "/min": 1440, "/h": 24, "/d": 1},
    "months": {"mo": 1, "yr": 12},
    "length": _metric("m", "nµmck"),
    "area": {"cm²": Fraction(1, 10**4), "m²": 1, "ha": 10**4, "km²": 10**6},
    "volume": _metric("L", "mcdh") | {"cm³": Fraction(1, 1000), "m³": 1000},
    "mass": _metric("g", "µmk") | {"t": 10**6},
    "power": _metric("W", "mkMGT"),
    "energy": _metric("Wh", "kMGT", 3600) | {"kJ": 10**3, "MJ": 10**6},
    "frequency": _metric("Hz", "kMG"),
    "voltage": _metric("V", "mk"),
    "current": _metric("A", "m"),
    "charge": _metric("Ah", "m"),
    "pressure": _metric("Pa", "hkM") | _metric("bar", "m", 10**5),
    "imperial length": {"inch": 1, "ft": 12, "yd": 36, "mi": 63360},
    "imperial mass": {"oz": 1, "lb": 16},
    "gallons": {"gal": 1},
    "percentage": {"%": 10, "‰": 1},
    "Celsius": {"°C": 1},
    "Fahrenheit": {"°F": 1},
}
_SPELLINGS = {
    "B": "byte bytes",
    "bit": "bits",
    **{f"{prefix}B": f"{prefix.lower()}b {prefix}Byte {prefix}Bytes" for prefix in "kMGTP"},
    **{f"{prefix}iB": f"{prefix}i" for prefix in "KMGTP"},  # as Kubernetes writes them
    **{f"{prefix}bit": f"{prefix.upper()}b {prefix}bits" for prefix in "kMGT"},
    **{f"{prefix}bit/s": f"{prefix}bps" for prefix in ("", *"kMGT")},
    **{f"{prefix}B/s": f"{prefix.upper()}Bps" for prefix in "kMGT"},
    "µs": "us μs",
    "ms": "msec msecs",
    "s": "sec secs",
    "min": "mins",
    "h": "hr hrs",
    "wk": "w wks",
    "mo": "mos mth mths",
    "yr": "y yrs",
    "m": "metre metres",
    "µm": "μm",
    "cm": "centimetre centimetres",
    "mm": "millimetre millimetres",
    "km": "kms kilometre kilometres",
    "m²": "m2 sqm qm",
    "km²": "km2",
    "m³": "m3",
    "L": "l litre litres",
    "µg": "μg mcg",
    "kg": "kgs kilo kilos",
    "t": "tonne tonnes",
    "lb": "lbs",
    "km/h": "kph kmh",
    "mi/h": "mph",
    "%": "％ ٪ percent",
    "°C": "℃ ºC",
    "°F": "℉ ºF",
}
MEASURES = {
    symbol: Measure(symbol, dimension, Fraction(size))
    for dimension, sizes in _SIZES.items()
    for symbol, size in sizes.items()
}
MEASURES |= {
    rate: MEASURES[rate.partition("/")[0]].per(MEASURES[rate.partition("/")[2]]) for rate in _SPELLINGS if "/" in rate
}
_BY_SPELLING = MEASURES | {word: MEASURES[symbol] for symbol, words in _SPELLINGS.items() for word in words.split()}
# Where two differ only by case, sloppy writing means the commoner: bytes for `KB`, bits for `MBPS`, megawatts for `mw`.
_BY_LOWER_CASE = {word.lower(): measure for word, measure in _BY_SPELLING.items() if len(word) > 1} | {
    word.lower(): _BY_SPELLING[word] for prefix in "kMGT" for word in (f"{prefix}B", f"{prefix}bps")
}
for _abbreviation in ("us", "ma", "pa", "ha", "mi", "ah"):
    del _BY_LOWER_CASE[_abbreviation]  # in capitals these are places or words


def measure_named(written: str) -> Measure | None:
    """Returns the measure or rate that a symbol or its English abbreviation stands for."""
    if measure := _BY_SPELLING.get(written) or (_BY_LOWER_CASE.get(written.lower()) if len(written) > 1 else None):
        return measure
    if written.count("/") != 1:
        return None
    top, bottom = map(measure_named, written.split("/"))
    return top.per(bottom) if top and bottom else None


def parse_unit(typed: str) -> str:
    """Returns the symbol for what a user wrote as `unit`, or raises a ValueError."""
    typed = typed.strip()
    if currency := currency_named(typed):
        return currency
    if measure := measure_named(typed):
        return measure.symbol
    mark, slash, per = typed.partition("/")
    is_sign = len(mark) == 1 and unicodedata.category(mark) == "Sc"
    currency = currency_named(mark) or currency_named(mark.upper()) or (mark if is_sign else None)
    if currency and not slash:
        return currency
    if currency and (measure := measure_named(per)):
        return f"{currency}/{measure.symbol}"
    raise ValueError(
        f"{typed!r} is not a unit. Write a currency (EUR, $) or a symbol such as MB, GiB, ms, min, h, d, km, kg, L, "
        "kWh, Mbit/s or %. A count of things needs no `unit`."
    )


def unit_of(entry: Value | Row) -> str:
    """Returns the unit of a number that has just been read, or the empty string."""
    return entry.unit if isinstance(entry, Quantity) else ""


def units_of(value: Value, baseline: Units, stated: str | None = None) -> Units:
    """Returns the units to keep with a value. An entry that shows none, or is null for now, keeps the baseline's."""
    if not (by_key := entries(value)):
        return baseline
    units = {key: stated or unit_of(entry) or baseline.get(key) for key, entry in by_key.items()}
    return {key: unit for key, unit in units.items() if unit}


def with_unit(number: Value | Row, unit: str, digits: str | None = None) -> str:
    """Writes a number for people: `900 MB`, `45%`, `-$8.50`. `digits` is the number, if it is already formatted."""
    digits = show(number) if digits is None else digits
    if not unit or not isinstance(number, int | float):
        return digits
    if digits[-2:-1] == "." and unit.partition("/")[0] not in MEASURES:
        digits += "0"  # money
    if unicodedata.category(unit[0]) == "Sc":
        unsigned = digits.lstrip("+-−")
        return f"{digits.removesuffix(unsigned)}{unit[0]}{unsigned}{unit[1:]}"
    return digits + unit if unit[0] in "%‰/" else f"{digits} {unit}"
