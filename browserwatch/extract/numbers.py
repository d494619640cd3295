"""Reads the one number in a text as a person would, or says why there isn't one."""

import math
import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice, pairwise

import regex

from browserwatch.extract import locales
from browserwatch.model.errors import ReadError
from browserwatch.model.text import one_line

_EQUIVALENTS = str.maketrans("．，’ʼ٬－﹣‑‐", ".,'''----")
_OTHER_DIGIT = regex.compile(r"[^\P{Nd}0-9]")
_RAISED_CENTS = regex.compile(r"(?<=\d)[.,]?([⁰¹²³⁴-⁹]{2})(?![⁰¹²³⁴-⁹])")
_MARK_BEFORE_CENTS = regex.compile(r"(?<=\d)([€$£])(\d\d)(?![\d.,]?\d)")
_DIGITS = regex.compile(
    r"(?:\d{1,3}(?: \d{3}(?!\d))+|(?<![\w.,])[.]\d+|\d+)(?:[.,'٫]\d+)*(?P<exponent>[eE][-+]?\d{1,3}(?!\w))?"
)
_GROUPED = regex.compile(r"\d+|[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")
_MARK = r"(?P<mark>\p{Lu}{0,3}\p{Sc}|(?<![\p{Latin}\p{Cyrillic}])[\p{Latin}\p{Cyrillic}]+\.?)"
_PREFIX = regex.compile(rf"(?r)(?P<outer>[-−–] ?)?(?:{_MARK}(?P<space> ?))?(?P<inner>[-−–] ?)?\Z")
_WORD = regex.compile(r"(?P<space> ?)(?P<word>\p{Sc}|[\p{Han}\p{Hangul}]|[\p{L}\p{M}]+)\.?")
_NO_CENTS = regex.compile(r"[.,][-–—]+")
_RANGE = regex.compile(r"\D{0,5}?(?:[-–—~〜…]| (?:to|bis|à|a|or) ) ?(?:\p{Lu}{0,3} ?\p{Sc}? ?)")
_DOT_DECIMAL_MONEY = ("$", "US$", "£", "¥", "￥", "₹", "USD", "GBP", "円")
_CONTEXT_LENGTH, _MAX_AMOUNTS = 24, 2000

# Which amounts a reader would take first: money, then a free-standing number, then digits in a name like X100.
_MONEY, _BARE, _IN_A_NAME = 2, 1, 0


@dataclass(frozen=True, slots=True)
class Style:
    """What is known about how the text writes numbers."""

    decimal: str | None = None
    lang: str = ""
    # An attribute or a JSON string is often written for programs, with a dot, whatever the page's language.
    maybe_for_programs: bool = False


@dataclass(frozen=True, slots=True)
class _Amount:
    start: int
    end: int
    digits: str
    exponent: int
    rank: int
    mark: str
    negative: bool
    ambiguity: str | None


def read_number(text: str, style: Style) -> int | float:
    plain = _normalise_digits(text)
    amounts = [_parse_amount(plain, found, style) for found in islice(_DIGITS.finditer(plain), _MAX_AMOUNTS)]
    if not amounts:
        raise ReadError(
            "not_a_number",
            f"There is no number in {one_line(text, 80)!r}. Check `select`, or set `optional: true` if that is normal.",
        )
    if len(amounts) == _MAX_AMOUNTS:
        raise ReadError("ambiguous", "The text holds thousands of numbers. Narrow it with `select` or `regex`.")
    amounts = _join_ranges(plain, amounts)
    best = max(amount.rank for amount in amounts)
    candidates = list(dict.fromkeys(_to_decimal(amount, style) for amount in amounts if amount.rank == best))
    if len(candidates) > 1:
        shown = ", ".join(f"{candidate.normalize():f}" for candidate in candidates[:4])
        raise ReadError(
            "ambiguous",
            f"{one_line(text, 80)!r} holds several numbers ({shown}). "
            "Pick one with a narrower `select`, or with `regex` and `nth`.",
        )
    return exact(candidates[0])


def exact(number: Decimal | int | float) -> int | float:
    """Returns the number as a float, or as an int if it is whole and a float would lose digits."""
    approximate = float(Decimal(number))
    if not math.isfinite(approximate):
        raise ReadError("not_a_number", "The number is too large to hold. Read it as `type: text`.")
    return int(number) if abs(approximate) >= 2**53 and number == int(number) else approximate + 0.0


def _normalise_digits(text: str) -> str:
    """Rewrites the text with ASCII digits, and puts a decimal mark before cents that lack one."""
    if not text.isascii():
        text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], 0)), text.translate(_EQUIVALENTS))
        text = _RAISED_CENTS.sub(lambda cents: "٫" + unicodedata.normalize("NFKC", cents[1]), text)
    return _MARK_BEFORE_CENTS.sub(r"٫\2\1", text) if "€" in text else text


def _parse_amount(text: str, found: regex.Match[str], style: Style) -> _Amount:
    """Reads a run of digits together with the sign, currency mark and multiplier around it."""
    start, end = found.span()
    before, after = text[max(0, start - _CONTEXT_LENGTH) : start], text[end : end + _CONTEXT_LENGTH]
    digits = found[0].removesuffix(found["exponent"] or "")
    mark, negative, ambiguity = _parse_prefix(before)
    if no_cents := _NO_CENTS.match(after):
        after = after[no_cents.end() :]
    scale, after = _parse_multiplier(after, digits, bool(mark), style.lang)
    if scale is None:
        scale, ambiguity = 0, "is followed by a letter that may be a unit or a multiplier. Cut it off with `regex`"
    if mark and " " in digits and regex.match(r" \p{L}", after):
        spaces_are_usual = locales.separators(style.lang).groups_with_spaces
        ambiguity = ambiguity if spaces_are_usual else "may be two numbers. Pick one with `regex`"
    mark = mark or _trailing_currency(after)
    if regex.match(r" ?[¼-¾⅐-⅞]", after) or (not mark and regex.match(r"[⁰¹²³⁴-⁹⁻]", after)):
        ambiguity = "is followed by a fraction or a raised digit. Cut out the part that you want with `regex`"
    elif regex.match(r"[-−](?: ?\p{Sc})?$", after):
        ambiguity = "ends in a dash that may be a minus. Cut out the part that you want with `regex`"
    if regex.fullmatch(r"\([^()]{1,30}\)", text) and mark and not negative and not regex.search(r"\p{L}{4}|/", text):
        negative = True  # as accountants write it
    in_a_name = regex.search(r"\p{Latin}-?\Z", before)
    rank = _MONEY if mark or no_cents else _IN_A_NAME if in_a_name else _BARE
    return _Amount(start, end, digits, scale + int((found["exponent"] or "e0")[1:]), rank, mark, negative, ambiguity)


def _is_currency_mark(word: str) -> bool:
    return unicodedata.category(word[-1]) == "Sc" or locales.is_money_word(word.rstrip("."))


def _parse_prefix(before: str) -> tuple[str, bool, str | None]:
    """Returns the currency mark before the digits, whether they are negative, and why that is unclear if it is."""
    lead = _PREFIX.search(before)
    assert lead
    mark = lead["mark"] if lead["mark"] and _is_currency_mark(lead["mark"]) else ""
    if mark and lead["space"] and regex.search(r"\d ?\Z", before[: lead.start("mark")]):
        mark = ""  # in "5 € 3 left" it belongs to the 5
    group = "inner" if lead["inner"] or (lead["mark"] and not mark) else "outer"
    if not (sign := lead[group]):
        return mark, False, None
    earlier = before[: lead.start(group)]
    if regex.search(r"\d ?[\p{Sc}%]? ?\Z", earlier) and (sign.endswith(" ") or not earlier.endswith(" ")):
        return mark, False, None  # a range or a date
    if sign[0] == "−":
        return mark, True, None
    if not sign.endswith(" "):
        return mark, bool(mark and group == "inner") or not regex.search(r"[\p{Latin}\p{Cyrillic}-]\Z", earlier), None
    if regex.search(r"(?:\A|[\n:\p{Sc}]) ?\Z", earlier):
        return mark, False, "follows a dash that may be a minus. Cut out the part that you want with `regex`"
    return mark, False, None


def _parse_multiplier(after: str, digits: str, is_money: bool, lang: str) -> tuple[int | None, str]:
    """Returns the power of ten that a word after the digits stands for (None if unclear), and the remaining text."""
    if not (next_word := _WORD.match(after)):
        return 0, after
    known, word = locales.scales(lang), next_word["word"]
    second = _WORD.match(after, next_word.end())
    if second and (phrase := f"{word}{second['space']}{second['word']}".lower()) in known:
        return known[phrase], after[second.end() :]
    if word.lower() not in known:
        return 0, after
    rest = after[next_word.end() :]
    if len(word) == 1 and word.isascii() and not (is_money or _trailing_currency(rest)):
        # One letter may be a unit: 12 m, 512 B, 3 t, 2700 K.
        attached = not next_word["space"]
        if word not in "kM" and not (attached and (word == "K" or (word in "BT" and not digits.isdigit()))):
            is_local = known[word.lower()] != locales.scales("").get(word.lower())  # as t is 1,000 in Danish
            is_ambiguous = (
                is_local or (word in "BT" and attached) or (word == "K" and not regex.match(r"\d{4}", digits))
            )
            return None if is_ambiguous else 0, after
    return known[word.lower()], rest


def _trailing_currency(after: str) -> str:
    word = _WORD.match(after)
    if not word or not _is_currency_mark(word["word"]):
        return ""
    leads_the_next_number = word["space"] and regex.match(r"\d", after[word.end() :])
    return "" if leads_the_next_number else word["word"]


def _join_ranges(text: str, amounts: list[_Amount]) -> list[_Amount]:
    """Ranks both ends of a range such as `$10–20` as money, so that neither is taken for the price."""
    joined = list(amounts)
    for index, (low, high) in enumerate(pairwise(amounts)):
        if _MONEY in (low.rank, high.rank) and _RANGE.fullmatch(text, low.end, high.start):
            is_discount = text[high.end : high.end + 2].lstrip().startswith("%")
            if _IN_A_NAME not in (low.rank, high.rank) and not is_discount:
                joined[index : index + 2] = replace(low, rank=_MONEY), replace(high, rank=_MONEY)
    return joined


def _to_decimal(amount: _Amount, style: Style) -> Decimal:
    if amount.ambiguity:
        raise ReadError("ambiguous", f"{amount.digits!r} {amount.ambiguity}.")
    whole, fraction = amount.digits, ""
    if point := _decimal_mark(amount, style):
        whole, _, fraction = amount.digits.rpartition(point)
    separators = set(regex.findall(r"\D", whole))
    grouped = regex.sub(r"\D", "_", whole) or "0"
    if len(separators) > 1 or point in separators or not _GROUPED.fullmatch(grouped) or regex.search(r"\D", fraction):
        advice = "Check `decimal`." if style.decimal else "Cut out the part that you want with `regex`."
        raise ReadError("not_a_number", f"{one_line(amount.digits, 40)!r} is not grouped like a number. {advice}")
    return Decimal(f"{'-' * amount.negative}{grouped.replace('_', '')}.{fraction}0e{amount.exponent}")


def _decimal_mark(amount: _Amount, style: Style) -> str | None:
    """Returns the separator that starts the fraction, or None for a whole number."""
    digits = amount.digits
    if "٫" in digits:
        return "٫"
    if style.decimal:
        return style.decimal if style.decimal in digits else None
    separators = regex.findall(r"\D", digits)
    if not separators or (last := separators[-1]) not in ".," or separators.count(last) > 1:
        return None
    whole, _, fraction = digits.rpartition(last)
    if len(separators) > 1 or len(fraction) != 3 or not 1 <= len(whole) <= 3 or whole.startswith("0"):
        return str(last)
    # Like 1.299, it can be read both ways.
    usual = locales.separators(style.lang).decimal or ("." if amount.mark in _DOT_DECIMAL_MONEY else None)
    if usual is None or (style.maybe_for_programs and last == "." != usual and not amount.mark):
        raise ReadError(
            "ambiguous",
            f"{digits!r} may be {whole}{fraction} or {whole}.{fraction}, and the page doesn't say which. "
            "Set `decimal: '.'` or `decimal: ','` to name its decimal mark.",
        )
    return str(last) if last == usual else None
