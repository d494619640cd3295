"""The numbers that a text mentions, one by one, and whether a text is a number at all."""

from dataclasses import dataclass
from functools import lru_cache

import regex

from browserwatch.engines.browser.survey.nodes import Node, Survey
from browserwatch.extract import locales
from browserwatch.extract.numbers import Style, read_number
from browserwatch.model.errors import ReadError

NUMBER = r"[-+−]?\d+(?:[.,'’]\d+| \d{3}\b)*"
_NUMBER = regex.compile(NUMBER)
_LEAD = regex.compile(r"(?r)(?:[^\s\d]+ ?){0,3}\Z")
_TRAIL = regex.compile(r"(?: ?[^\s\d]+){0,2}")
_UNIT = regex.compile(r"\p{LC}{1,2}|\p{LC}\p{Lu}\p{LC}")
_REACH, _MAX_AMOUNT = 60, 40


@dataclass(frozen=True, slots=True)
class Mention:
    """Digits, with the few words on either side of them that hold no other digits."""

    lead: str
    digits: str
    trail: str
    starts_line: bool
    ends_line: bool

    @property
    def text(self) -> str:
        return self.lead + self.digits + self.trail

    def number(self, style: Style) -> int | float | None:
        return _number(self.text, style)


@lru_cache(maxsize=4096)
def _number(text: str, style: Style) -> int | float | None:
    try:
        return read_number(text, style)
    except ReadError:
        return None


@lru_cache(maxsize=4096)
def mentions(text: str) -> tuple[Mention, ...]:
    found = []
    for line in text.split("\n"):
        for digits in _NUMBER.finditer(line):
            start, end = digits.span()
            if start and line[start - 1].isalnum() and not digits[0][0].isdecimal():
                start += 1  # a hyphen, and no sign
            lead, trail = _LEAD.search(line[max(0, start - _REACH) : start]), _TRAIL.match(line, end, end + _REACH)
            assert lead and trail
            found.append(Mention(lead[0], line[start:end], trail[0], len(lead[0]) == start, trail.end() == len(line)))
    return tuple(found)


def is_amount(text: str) -> bool:
    """True of `€389`, `12 left` and `Stock: 12`; false of a sentence, a model name, a version, a date or a time."""
    if len(text) > _MAX_AMOUNT or len(found := mentions(text)) != 1:
        return False
    [mention] = found
    if all(mention.number(Style(decimal)) is None for decimal in ".,") or regex.match(r"0\d", mention.digits):
        return False
    before, _, after = text.partition(mention.digits)
    words = [word for word in regex.findall(r"\p{L}+", before.rpartition(":")[2]) if not locales.is_money_word(word)]
    return len(after.split()) <= 3 and (not words or bool(regex.search(r"\p{Sc}", text)))


def is_figure(text: str) -> bool:
    """An amount with no words but a unit, or a sum of money. `12 left` is none: words may replace it any day."""
    words = (word for word in regex.findall(r"\p{L}+", text) if not locales.is_money_word(word))
    return is_amount(text) and bool(regex.search(r"\p{Sc}", text) or all(map(_UNIT.fullmatch, words)))


def is_part_of_amount(survey: Survey, node: Node) -> bool:
    """Whether it shows only a piece of a number: the cents, say, or the digits without their sign."""
    if len(own := mentions(node.amount)) != 1:
        return False
    style = Style(lang=node.lang)
    for place in survey.lineage(node.parent):
        outer = survey.nodes[place]
        if not outer.whole or not outer.amount:
            return False
        if outer.amount != node.amount:
            same = [one.number(style) for one in mentions(outer.amount) if one.digits == own[0].digits]
            return not same or not {None, own[0].number(style)}.intersection(same)
    return False
