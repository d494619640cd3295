"""What `add --find` looks for, and the places that could be it, in a page or a document alike."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

import regex

from browserwatch.engines.browser.survey.mentions import Mention, is_amount, is_figure, mentions
from browserwatch.engines.browser.survey.nodes import POSITION_COST
from browserwatch.extract.numbers import Style
from browserwatch.model.errors import ReadError
from browserwatch.model.text import one_line
from browserwatch.model.values import Value

Type = Literal["text", "number"]

# How well a node matches. Only the best matches on a page are candidates.
AS_TYPED, EQUAL, PARTLY, IN_PASSING = range(4)


@dataclass(frozen=True, slots=True)
class Wanted:
    text: str
    type: Type
    decimal: str | None = None

    @classmethod
    def guesses(cls, text: str, type_: Type | None, decimal: str | None) -> list[Wanted]:
        """A figure is looked for as a number first, and an amount among words as text first."""
        text = one_line(text)
        types: list[Type] = ["number", "text"] if is_figure(text) else ["text", "number"]
        if type_ or not is_amount(text):
            types = [type_ or "text"]
        return [cls(text, one, decimal) for one in types]

    def number_match(self, mention: Mention, lang: str) -> tuple[int, int | float, str | None] | None:
        """How well it matches, its number, and the `decimal` that it needs."""
        typed = mentions(self.text)[:1]
        if not typed or not _may_equal(typed[0], mention):
            return None
        meant = {typed[0].number(Style(decimal)) for decimal in self.decimal or ".,"}
        # Where the page leaves the decimal mark open, what was typed may settle it.
        decimals = [self.decimal] if self.decimal or mention.number(Style(lang=lang)) is not None else list(".,")
        matches = []
        for decimal in decimals:
            if (number := mention.number(Style(decimal, lang))) is None:
                continue
            if number in meant or mention.digits == typed[0].digits:
                matches.append((EQUAL, number, decimal))
            elif int(abs(number)) in meant or abs(number) in meant:
                matches.append((PARTLY, number, decimal))
        if len(matches) > 1:
            raise ReadError(
                "ambiguous",
                f"The page doesn't say which mark in {mention.digits!r} starts the decimals. "
                "Add --decimal . or --decimal , to name it.",
            )
        return matches[0] if matches else None

    def text_match(self, text: str) -> int | None:
        shown, typed = text.replace("\n", " ").casefold(), self.text.casefold()
        if typed not in shown:
            return None
        is_bounded = regex.search(rf"(?<!\w){regex.escape(typed)}(?!\w)", shown)
        return EQUAL if shown == typed else PARTLY if is_bounded else IN_PASSING


@dataclass(frozen=True, slots=True)
class Way:
    """A value's keys, as they would be written."""

    keys: dict[str, Any]
    cost: float = 0

    @property
    def counts_siblings(self) -> bool:
        return self.cost >= POSITION_COST

    @property
    def where(self) -> str:
        return " ".join(str(self.keys[key]) for key in ("frame", "select", "json", "regex") if key in self.keys)


@dataclass(frozen=True, slots=True)
class Candidate:
    value: Value
    # The text that it stands in, for a person to tell it from the others by.
    context: str
    ways: list[Way]
    rank: int = EQUAL
    is_money: bool = False

    def in_frame(self, frame: str) -> Candidate:
        return replace(self, ways=[replace(way, keys={"frame": frame} | way.keys) for way in self.ways])

    def name(self, way: Way) -> str:
        """For the value: the last name in its selector or path, or the label that it goes by."""
        if self.is_money:
            return "price"
        where = way.keys.get("select") or way.keys.get("json") or ""
        named = regex.findall(r'(?:[=\[]|, )"([^"]*\p{L}[^"]*)"|[.#]([\w-]+)', where.replace('" "', ""))
        return "_".join(regex.findall(r"\p{L}+", "".join(named[-1]).lower())[:3] if named else ()) or "value"


def best(found: list[Candidate]) -> list[Candidate]:
    rank = min((one.rank for one in found), default=0)
    return [one for one in found if one.rank == rank]


def _may_equal(typed: Mention, shown: Mention) -> bool:
    """A quick test, since reading every number on a large page takes seconds."""
    one, other = (
        "".join(str(int(digit)) for digit in m.digits if digit.isdecimal()).strip("0") for m in (typed, shown)
    )
    return other.startswith(one)
