"""Finds the numbers in a text, and decides whether a text as a whole is a number."""

from dataclasses import dataclass
from functools import lru_cache

import regex

from browserwatch.engines.browser.survey.nodes import Node, Survey
from browserwatch.extract import locales
from browserwatch.extract.numbers import NumberStyle, read_number
from browserwatch.model.errors import ReadError
from browserwatch.model.units import measure_named

NUMBER = r"[-+−]?\d+(?:[.,'’]\d+| \d{3}\b)*"
_NUMBER = regex.compile(NUMBER)
_PREFIX = regex.compile(r"(?r)(?:[^\s\d]+ ?){0,3}\Z")
_SUFFIX = regex.compile(r"(?: ?[^\s\d]+){0,2}")
_UNIT = regex.compile(r"\p{LC}{1,2}|\p{LC}\p{Lu}\p{LC}")
_CONTEXT_LENGTH, _MAX_AMOUNT_LENGTH = 60, 40


@dataclass(frozen=True, slots=True)
class NumberSpan:
    """A run of digits, with the few words on either side of it that hold no other digits."""

    prefix: str
    digits: str
    suffix: str
    starts_line: bool
    ends_line: bool

    @property
    def text(self) -> str:
        return self.prefix + self.digits + self.suffix

    def number(self, style: NumberStyle) -> int | float | None:
        """Returns the number that it reads as in this style, or None."""
        return _number(self.text, style)


@lru_cache(maxsize=4096)
def _number(text: str, style: NumberStyle) -> int | float | None:
    try:
        return read_number(text, style)
    except ReadError:
        return None


@lru_cache(maxsize=4096)
def find_numbers(text: str) -> tuple[NumberSpan, ...]:
    """Returns each number in the text, in order."""
    found = []
    for line in text.split("\n"):
        for digits in _NUMBER.finditer(line):
            start, end = digits.span()
            if start and line[start - 1].isalnum() and not digits[0][0].isdecimal():
                start += 1  # a hyphen, and no sign
            prefix, suffix = (
                _PREFIX.search(line[max(0, start - _CONTEXT_LENGTH) : start]),
                _SUFFIX.match(line, end, end + _CONTEXT_LENGTH),
            )
            assert prefix and suffix
            found.append(
                NumberSpan(prefix[0], line[start:end], suffix[0], len(prefix[0]) == start, suffix.end() == len(line))
            )
    return tuple(found)


def is_amount(text: str) -> bool:
    """Returns True for `€389`, `12 left` and `Stock: 12`, and False for a sentence, model, version, date or time."""
    if len(text) > _MAX_AMOUNT_LENGTH or len(found := find_numbers(text)) != 1:
        return False
    [span] = found
    if all(span.number(NumberStyle(decimal)) is None for decimal in ".,") or regex.match(r"0\d", span.digits):
        return False
    before, _, after = text.partition(span.digits)
    words = [word for word in regex.findall(r"\p{L}+", before.rpartition(":")[2]) if not locales.is_money_word(word)]
    return len(after.split()) <= 3 and (not words or bool(regex.search(r"\p{Sc}", text)))


def is_bare_number(text: str) -> bool:
    """Returns whether it is money, or a number with at most a unit. `12 left` is not: words may replace it any day."""
    words = (
        word for word in regex.findall(r"\p{L}+", text) if not (locales.is_money_word(word) or measure_named(word))
    )
    return is_amount(text) and bool(regex.search(r"\p{Sc}", text) or all(map(_UNIT.fullmatch, words)))


def is_part_of_amount(survey: Survey, node: Node) -> bool:
    """Returns whether the node shows only a piece of a number: the cents, say, or the digits without their sign."""
    if len(own := find_numbers(node.number_text)) != 1:
        return False
    style = NumberStyle(lang=node.lang)
    for index in survey.ancestry(node.parent):
        outer = survey.nodes[index]
        if not outer.is_complete or not outer.number_text:
            return False
        if outer.number_text != node.number_text:
            same = [one.number(style) for one in find_numbers(outer.number_text) if one.digits == own[0].digits]
            return not same or not {None, own[0].number(style)}.intersection(same)
    return False
