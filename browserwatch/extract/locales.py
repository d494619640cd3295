"""Looks up how each language writes amounts, from the Unicode locale data."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from browserwatch.model.text import normalise

if TYPE_CHECKING:
    from babel import Locale

# Words for money that turn up whatever language a page declares.
_CURRENCY_WORDS = (
    "zł kr kč ft lei лв руб р грн ₽ rs rp rm tl fr sfr din kn 円 元 원 บาท đ ريال درهم "
    "euro euros eur usd gbp dollar dollars pound pounds yen yuan rupee rupees"
)
_SCALES = {
    **dict.fromkeys(("k", "thousand", "thousands"), 3),
    **dict.fromkeys(("lakh", "lakhs"), 5),
    **dict.fromkeys(("m", "mn", "million", "millions"), 6),
    **dict.fromkeys(("crore", "crores"), 7),
    **dict.fromkeys(("b", "bn", "billion", "billions"), 9),
    **dict.fromkeys(("t", "tn", "trillion", "trillions"), 12),
    **{"千": 3, "万": 4, "萬": 4, "億": 8, "亿": 8, "만": 4, "억": 8},
}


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
    return word.lower() in _currency_words() or (len(word) == 3 and word.isupper() and word in _currency_codes())


@cache
def _currency_words() -> frozenset[str]:
    return frozenset(_CURRENCY_WORDS.split())


@cache
def _currency_codes() -> frozenset[str]:
    from babel.numbers import list_currencies

    return frozenset(list_currencies())
