"""Reads the one number in a text as a person would, or says why there isn't one."""

from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

import regex

from browserwatch.extract import locales
from browserwatch.extract.amounts import DECIMAL, Amount, Rank, find_amounts, normalise_digits
from browserwatch.extract.conversion import TOO_LARGE, Shown, Target, convert, exact, in_unit
from browserwatch.extract.joins import join_amounts
from browserwatch.extract.separators import is_decimal_mark
from browserwatch.model.currencies import SHARED_MARKS
from browserwatch.model.errors import ReadError
from browserwatch.model.text import one_line
from browserwatch.model.values import show

_GROUPED = regex.compile(r"\d+|[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")
_MAX_DIGITS = 400
_ANY_UNIT = Target()


@dataclass(frozen=True, slots=True)
class NumberStyle:
    """What is known about how the text writes numbers."""

    decimal: str | None = None
    lang: str = ""
    # An attribute or a JSON string is often written for programs, with a dot, whatever the page's language.
    maybe_for_programs: bool = False


def read_number(text: str, style: NumberStyle, target: Target = _ANY_UNIT) -> int | float:
    """Returns the number in the target's unit, as a Quantity if it has a unit. Raises a ReadError if there is none."""
    return in_unit(text, read_shown(text, style, target), target)


def read_shown(text: str, style: NumberStyle, target: Target = _ANY_UNIT) -> Shown:
    """Returns the one number in the text, in the unit that the text shows.

    1. Finds each amount, and joins those that belong together.
    2. Keeps the amounts that suit a stated unit, and of those the ones that a reader would take first.
    3. Fails unless all that remain are the same number.
    """
    plain = normalise_digits(text)
    amounts = join_amounts(plain, find_amounts(plain, style.lang, target.measure), style.lang)
    if not amounts:
        raise ReadError(
            "not_a_number",
            f"There is no number in {one_line(text, 80)!r}. Check `select`, or set `optional: true` if that is normal.",
        )
    if target.stated:
        amounts = _suiting(amounts, style, target)
    best = max(amount.rank for amount in amounts)
    candidates = [evaluate(amount, style, target) for amount in amounts if amount.rank == best]
    first = next((one for one in candidates if one.unit), candidates[0])
    numbers = list(dict.fromkeys((convert(one, Target(first.unit)) or one).number for one in candidates))
    if len(numbers) > 1:
        listed = ", ".join(dict.fromkeys(show(exact(one.number)) for one in candidates[:4]))
        raise ReadError(
            "ambiguous",
            f"{one_line(text, 80)!r} holds several numbers ({listed}). "
            "Pick one with a narrower `select`, or with `regex` and `nth`.",
        )
    return first


def _suiting(amounts: list[Amount], style: NumberStyle, target: Target) -> list[Amount]:
    """Drops the amounts that are plainly something else, as 3 and £305 are in `3 left at $389 (£305)` for dollars."""
    labels = [_unit_of(amount, style, target) for amount in amounts]
    suits = [convert(label, target) is not None for label in labels]
    if not any(label.unit and fits for label, fits in zip(labels, suits, strict=True)):
        return amounts
    # A bare number may be one end of a range, or share the other's unit, as in `3 of 10 GB`.
    in_doubt = [not label.unit and amount.rank > Rank.IN_A_NAME for label, amount in zip(labels, amounts, strict=True)]
    return [amount for amount, fits, doubt in zip(amounts, suits, in_doubt, strict=True) if fits or doubt]


def _unit_of(amount: Amount, style: NumberStyle, target: Target) -> Shown:
    """Returns the amount's unit, on the number 0."""
    if amount.currency:
        unit = locales.local_currency(amount.currency, style.lang) + (f"/{amount.per.symbol}" if amount.per else "")
        return Shown(Fraction(), unit, amount.currency if amount.currency in SHARED_MARKS else "")
    if not (measures := (amount.parts[-1] if amount.parts else amount).measures):
        return Shown(Fraction(), next_word=amount.next_word)
    wanted = target.measure
    likeliest = next((one for one in measures if wanted and one.dimension == wanted.dimension), measures[0])
    return Shown(Fraction(), likeliest.symbol)


def evaluate(amount: Amount, style: NumberStyle, target: Target = _ANY_UNIT) -> Shown:
    """Returns an amount's number and unit. A compound is given in its smallest unit."""
    number = _magnitude(amount, style)
    if amount.parts:
        total = number * amount.measures[0].size
        total += sum(_magnitude(part, style) * part.measures[0].size for part in amount.parts)
        number = total / amount.parts[-1].measures[0].size
    return replace(_unit_of(amount, style, target), number=-number if amount.negative else number)


def _magnitude(amount: Amount, style: NumberStyle) -> Fraction:
    if amount.ambiguity:
        raise ReadError("ambiguous", f"{one_line(amount.digits, 40)!r} {amount.ambiguity}.")
    if len(amount.digits) > _MAX_DIGITS:
        raise ReadError("not_a_number", TOO_LARGE)
    whole, fraction = amount.digits, ""
    if point := _decimal_mark(amount, style):
        whole, _, fraction = amount.digits.rpartition(point)
    separators = set(regex.findall(r"\D", whole))
    grouped = regex.sub(r"\D", "_", whole) or "0"
    if len(separators) > 1 or point in separators or not _GROUPED.fullmatch(grouped) or regex.search(r"\D", fraction):
        advice = "Check `decimal`." if style.decimal else "Cut out the part that you want with `regex`."
        raise ReadError("not_a_number", f"{one_line(amount.digits, 40)!r} is not grouped like a number. {advice}")
    return Fraction(Decimal(f"{grouped.replace('_', '')}.{fraction}0e{amount.exponent}"))


def _decimal_mark(amount: Amount, style: NumberStyle) -> str | None:
    """Returns the separator that starts the fraction, or None for a whole number."""
    digits = amount.digits
    if DECIMAL in digits:
        return DECIMAL
    if style.decimal:
        return style.decimal if style.decimal in digits else None
    separators: list[str] = regex.findall(r"\D", digits)
    if not separators or (last := separators[-1]) not in ".," or separators.count(last) > 1:
        return None
    whole, _, fraction = digits.rpartition(last)
    if len(separators) > 1 or len(fraction) != 3 or not 1 <= len(whole) <= 3 or whole.startswith("0"):
        return last
    if amount.is_whole:
        return None

    # Like 1.299, it can be read both ways. A currency's decimals don't bind `$1.299M` or the price of a litre.
    is_rate = amount.per is not None and amount.per.dimension not in ("time", "months")
    by_language = is_decimal_mark(whole, last, fraction, "", style.lang)
    if amount.exponent or (is_rate and by_language and len(whole) == 1 and not fraction.endswith("00")):
        is_decimal = by_language
    else:
        currency = locales.local_currency(amount.currency, style.lang)
        is_decimal = is_decimal_mark(whole, last, fraction, currency, style.lang)
    if is_decimal is None and amount.exponent and amount.currency in ("$", "£", "USD", "GBP"):
        is_decimal = last == "."
    if is_decimal is None or (style.maybe_for_programs and last == "." and not is_decimal and not amount.currency):
        raise ReadError(
            "ambiguous",
            f"{digits!r} may be {whole}{fraction} or {whole}.{fraction}, and the page doesn't say which. "
            "Set `decimal: '.'` or `decimal: ','` to name its decimal mark.",
        )
    return last if is_decimal else None
