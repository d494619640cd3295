"""Looks up how each language writes amounts, from the Unicode locale data."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from browserwatch.model.currencies import SHARED_MARKS, currency_named
from browserwatch.model.text import normalise

if TYPE_CHECKING:
    from babel import Locale

_SCALES = {
    **dict.fromkeys(("k", "thousand", "thousands"), 3),
    **dict.fromkeys(("lakh", "lakhs", "lac", "lacs"), 5),
    **dict.fromkeys(("m", "mn", "mln", "million", "millions"), 6),
    **dict.fromkeys(("crore", "crores"), 7),
    **dict.fromkeys(("b", "bn", "bil", "bln", "billion", "billions"), 9),
    **dict.fromkeys(("t", "tn", "trn", "tril", "trillion", "trillions"), 12),
    **{"千": 3, "万": 4, "萬": 4, "億": 8, "亿": 8, "만": 4, "억": 8},
}

# The measures whose names are looked up in each language, by their symbols here and their keys in the locale data.
_NAMED_MEASURES = {
    f"{kind}-{name}": symbol
    for kind, names in {
        "digital": "byte:B kilobyte:kB megabyte:MB gigabyte:GB terabyte:TB kilobit:kbit megabit:Mbit gigabit:Gbit",
        "duration": "millisecond:ms second:s minute:min hour:h day:d week:wk month:mo year:yr",
        "length": "millimeter:mm centimeter:cm meter:m kilometer:km inch:inch foot:ft yard:yd mile:mi",
        "mass": "milligram:mg gram:g kilogram:kg tonne:t ounce:oz",
        "volume": "milliliter:mL liter:L gallon:gal",
        "power": "watt:W kilowatt:kW megawatt:MW",
        "energy": "kilowatt-hour:kWh",
        "concentr": "percent:%",
    }.items()
    for name, symbol in (pair.split(":") for pair in names.split())
}
# One number for each plural form that any language has.
_PLURAL_SAMPLES = (1, 2, 3, 5, 11, 100, 1.5)


@dataclass(frozen=True, slots=True)
class Separators:
    """How a language separates digits. `decimal` is None if the language is unknown."""

    decimal: str | None
    groups_with_spaces: bool


@lru_cache(maxsize=256)
def locale_of(lang: str) -> Locale | None:
    from babel import Locale, UnknownLocaleError

    tag = lang.strip().replace("_", "-")
    for candidate in (tag, tag.partition("-")[0]):
        try:
            return Locale.parse(candidate, sep="-")
        except (ValueError, UnknownLocaleError):
            continue
    return None


def separators(lang: str) -> Separators:
    if (locale := locale_of(lang)) is None:
        return Separators(None, False)
    symbols = locale.number_symbols["latn"]
    return Separators(symbols["decimal"], symbols["group"].isspace())


@lru_cache(maxsize=256)
def scales(lang: str) -> dict[str, int]:
    """Maps a language's lower-case multiplier words to powers of ten: in German, `mio` to 6."""
    local: dict[str, int] = {}
    formats = locale.compact_decimal_formats if (locale := locale_of(lang)) else {}
    for length in ("short", "long"):
        for by_size in formats.get(length, {}).values():
            for size, pattern in by_size.items():
                if parts := re.fullmatch(r"(0+)\s*([^0;]+)", normalise(pattern.pattern).replace("'", "")):
                    word = " ".join(parts[2].lower().split()).rstrip(".")
                    local.setdefault(word, len(size) - len(parts[1]))
    return _SCALES | local


def is_money_word(word: str) -> bool:
    return currency_named(word) is not None


@lru_cache(maxsize=256)
def currency_marks(lang: str) -> dict[str, str]:
    """Maps the marks that a language writes for currencies to their codes. Single letters are left out."""
    symbols = locale.currency_symbols if (locale := locale_of(lang)) else {}
    own = _own_currencies(lang)
    marks = {normalise(symbols[code]).removesuffix("."): code for code in sorted(symbols, key=own.__contains__)}
    # A plain word counts only for the country's own currency, since others are rare and look like units.
    return {mark: code for mark, code in marks.items() if not mark.isalpha() or (len(mark) > 1 and code in own)}


@lru_cache(maxsize=256)
def currency_letters(lang: str) -> dict[str, str]:
    """Maps single letters to the currencies that they stand for in a text that holds nothing but a price."""
    symbols = locale.currency_symbols if (locale := locale_of(lang)) else {}
    return {"R": "ZAR"} | {symbols[code]: code for code in _own_currencies(lang) if len(symbols.get(code, "")) == 1}


def writes_currency_last(lang: str) -> bool:
    locale = locale_of(lang)
    return locale is not None and locale.currency_formats["standard"].pattern.endswith("¤")


def local_currency(currency: str, lang: str) -> str:
    """Returns the code that a shared mark stands for in the page's country, if that is not its usual meaning."""
    return next((code for code in SHARED_MARKS.get(currency, ())[1:] if code in _own_currencies(lang)[:1]), currency)


@lru_cache(maxsize=256)
def _own_currencies(lang: str) -> tuple[str, ...]:
    from babel.core import get_global, parse_locale
    from babel.numbers import get_territory_currencies

    if (locale := locale_of(lang)) is None:
        return ()
    territory = locale.territory or parse_locale(get_global("likely_subtags").get(locale.language, "und"))[1]
    return tuple(get_territory_currencies(territory or ""))


@cache
def home_decimal_mark(code: str) -> str:
    """Returns the decimal mark of the country that issues a currency, whose code starts with the country's."""
    return "," if code == "EUR" else separators(f"und-{code[:2]}").decimal or "."


@lru_cache(maxsize=256)
def measure_names(lang: str) -> dict[str, list[str]]:
    """Maps a language's names for measures, as written and in lower case, to the symbols that each may stand for."""
    from babel.units import format_unit

    names: dict[str, list[str]] = {}
    if (locale := locale_of(lang)) is None:
        return names
    for length in ("long", "short", "narrow"):
        for key, symbol in _NAMED_MEASURES.items():
            for number in _PLURAL_SAMPLES:
                written = re.fullmatch(
                    r"[\d.,]+ ?(\D+?)\.?", normalise(format_unit(number, key, length, locale=locale))
                )
                # `in` is mostly a word, and the narrowest forms are letters or quotes that mean too many things.
                name = written[1] if written else ""
                is_letter = length == "narrow" and len(name) == 1 and name.isascii()
                if name[:1].isalpha() and name != "in" and not is_letter and symbol not in names.get(name, ()):
                    names.setdefault(name, []).append(symbol)
    return {name.lower(): symbols for name, symbols in names.items() if len(name) > 2} | names
