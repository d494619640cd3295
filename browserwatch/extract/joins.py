"""Joins neighbouring amounts that belong together: a price and its cents, the parts of a time, the ends of a range."""

from dataclasses import replace
from itertools import pairwise

import regex

from browserwatch.extract import locales, unit_words
from browserwatch.extract.amounts import DECIMAL, Amount, Rank
from browserwatch.model.currencies import decimals_of
from browserwatch.model.units import MEASURES, Measure

_WHOLE_NUMBER = regex.compile(r"\d+|\d{1,3}(?:[.,' ]\d{2,3})*[.,' ]\d{3}")
_SEPARATOR = regex.compile(r"\s?([.,٫])\s")
# What may follow cents. Any other word makes the two digits a number of their own, as in `$5 12 left`.
_AFTER_CENTS = regex.compile(
    r"(?i)\s?(?:\Z|\*|/ ?\p{L}|\(|\.\Z|(?:each|ea|per|pro|par|incl|excl|inc|ex|inkl|zzgl|ttc|ht|iva|vat"
    r"|cents?|ct|c|p|gr|коп|øre|öre)\b|¢)|\n"
)
_BETWEEN_PARTS = regex.compile(r",?\s?(?:(?:and|und|et|y|e|en|og|och|i|и) )?")
_SMALLER_PARTS = {"km": "m", "m": "cm", "kg": "g", "t": "kg", "lb": "oz", "ft": "inch", "yr": "mo"}
_MYRIAD = regex.compile(r"[兆億亿万萬千조억만천] ?")
_RANGE = regex.compile(r"\D{0,5}?(?:[-–—~〜…]| (?:to|bis|à|a|or) ) ?(?:\p{Lu}{0,3} ?\p{Sc}? ?)")


def join_amounts(text: str, amounts: list[Amount], lang: str) -> list[Amount]:
    """Returns the amounts with cents and compounds joined, and with both ends of a range ranked alike."""
    joined: list[Amount] = []
    for amount in amounts:
        if joined and amount.start < joined[-1].unit_end and amount.end <= joined[-1].unit_end:
            continue  # the digit of a unit such as m2
        both = joined and (
            _with_cents(text, joined[-1], amount, lang)
            or _with_part(text, joined[-1], amount)
            or _with_lower_digits(text, joined[-1], amount)
        )
        if both:
            joined[-1] = both
        else:
            joined.append(amount)
    return _rank_ranges(text, joined)


def _with_cents(text: str, whole: Amount, cents: Amount, lang: str) -> Amount | None:
    """Joins `8. 94`, `42€ 90` or `$219 95`. Returns None if the digits are two numbers."""
    if len(cents.digits) != 2 or not cents.digits.isdigit() or cents.measures or cents.exponent or cents.negative:
        return None
    if not _WHOLE_NUMBER.fullmatch(whole.digits) or whole.exponent or whole.is_whole or whole.measures:
        return None
    gap = text[whole.end : cents.start]
    between, length = unit_words.currency_after(gap, lang)
    trailing = cents.currency if cents.unit_end > cents.end and not between else ""
    currency = between or whole.currency or trailing
    ends_there = bool(_AFTER_CENTS.match(text, cents.unit_end))
    starts_text = whole.start == 0

    if separator := _SEPARATOR.fullmatch(gap):
        if not currency:
            is_certain = separator[1] == "." and starts_text and cents.end == len(text)
        elif separator[1] == "," and locales.separators(lang).decimal == "." and not (ends_there or trailing):
            return None  # a comma in a sentence: `$5, 20 left`
        else:
            is_certain = ends_there or bool(trailing) or separator[1] == DECIMAL
    elif between and gap[length:] in ("", " ", "\n"):
        is_tight = gap == gap.strip()
        leads_the_digits = gap.startswith(" ") and not gap[length:]  # `2 $50`
        if leads_the_digits or cents.unit_end > cents.end or not (is_tight or ends_there):
            return None
        is_certain = starts_text or not gap.startswith(" ") or locales.writes_currency_last(lang)
    elif gap in (" ", "\n") and currency and (trailing or ends_there):
        if whole.rank == Rank.IN_A_NAME or (gap == "\n" and not (starts_text or whole.currency)):
            return None
        is_certain = gap == " " and (starts_text or bool(whole.currency))
    else:
        return None

    both = replace(whole, end=cents.end, unit_end=cents.unit_end, currency=currency, per=cents.per, next_word="")
    if currency:
        both = replace(both, rank=Rank.MONEY)
    if is_certain and not (currency and decimals_of(currency) == 0) and trailing in ("", currency):
        return replace(both, digits=whole.digits + DECIMAL + cents.digits)
    doubt = f"is followed by {cents.digits}, which may be its cents or another number. Pick one with `regex`"
    return replace(both, ambiguity=doubt)


def _with_part(text: str, first: Amount, part: Amount) -> Amount | None:
    """Adds a smaller part to a compound such as `3h 20m` or `1 kg 200 g`. Returns None if it is no such part."""
    last = first.parts[-1] if first.parts else first
    gap = text[last.unit_end : part.start]
    if not last.measures or not last.digits.isdigit() or part.negative or not _BETWEEN_PARTS.fullmatch(gap):
        return None
    smaller_ones = part.measures
    if not (gap or smaller_ones or part.next_word) and last.measures[0].symbol == "h" and len(part.digits) == 2:
        smaller_ones = (MEASURES["min"],)  # 1h30
    for larger in last.measures:
        for smaller in smaller_ones:
            if _is_part_of(larger, smaller, part.digits):
                parts = [replace(last, measures=(larger,)), replace(part, measures=(smaller,))]
                head, *rest = [first, *first.parts[:-1], *parts] if first.parts else parts
                return replace(head, parts=tuple(rest), end=part.end, unit_end=part.unit_end)
    return None


def _with_lower_digits(text: str, high: Amount, low: Amount) -> Amount | None:
    """Joins a number that is written by myriads, such as `1万2000円`. Returns None if these are two numbers."""
    digits = [amount.digits.replace(",", "") for amount in (high, low)]
    if not _MYRIAD.fullmatch(text, high.end, low.start) or not all(one.isdigit() and len(one) < 20 for one in digits):
        return None
    if high.exponent < low.exponent + len(digits[1]):
        return None
    total = int(digits[0]) * 10 ** (high.exponent - low.exponent) + int(digits[1])
    currency = high.currency or low.currency
    rank = max(high.rank, low.rank)
    return replace(low, start=high.start, digits=str(total), negative=high.negative, currency=currency, rank=rank)


def _is_part_of(larger: Measure, smaller: Measure, digits: str) -> bool:
    goes_with = larger.dimension == smaller.dimension == "time" or _SMALLER_PARTS.get(larger.symbol) == smaller.symbol
    # `1 h, 60 min` says one thing twice.
    whole = regex.fullmatch(r"(\d{1,3})(?:[.,]\d\d?)?", digits)
    return goes_with and whole is not None and max(int(whole[1]), 1) * smaller.size < larger.size


def _rank_ranges(text: str, amounts: list[Amount]) -> list[Amount]:
    """Ranks both ends of a range such as `$10–20` as money, so that neither is taken for the price."""
    ranked = list(amounts)
    for index, (low, high) in enumerate(pairwise(amounts)):
        if Rank.MONEY in (low.rank, high.rank) and _RANGE.fullmatch(text, low.end, high.start):
            is_discount = text[high.end : high.end + 2].lstrip().startswith("%")
            if Rank.IN_A_NAME not in (low.rank, high.rank) and not is_discount:
                ranked[index : index + 2] = replace(low, rank=Rank.MONEY), replace(high, rank=Rank.MONEY)
    return ranked
