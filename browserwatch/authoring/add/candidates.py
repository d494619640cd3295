"""The term that `add --find` searches for, and the candidates that match it in a page or a document."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

import regex

from browserwatch.authoring.add.lists import ListSurvey
from browserwatch.engines.browser.survey.nodes import POSITION_COST
from browserwatch.engines.browser.survey.numbers import NumberSpan, find_numbers, is_amount, is_bare_number
from browserwatch.extract.numbers import NumberStyle
from browserwatch.model.errors import ReadError
from browserwatch.model.text import one_line
from browserwatch.model.values import Value

ValueType = Literal["text", "number"]

# How well a node matches. Only the best matches on a page are candidates.
AS_TYPED, EQUAL, PARTIAL, INCIDENTAL = range(4)


@dataclass(frozen=True, slots=True)
class SearchTerm:
    """What the user typed, to be matched as text or as a number."""

    text: str
    type: ValueType
    decimal: str | None = None

    @classmethod
    def guesses(cls, text: str, type_: ValueType | None, decimal: str | None) -> list[SearchTerm]:
        """Returns the terms to try in order: a bare number as a number first, an amount among words as text first."""
        text = one_line(text)
        types: list[ValueType] = ["number", "text"] if is_bare_number(text) else ["text", "number"]
        if type_ or not is_amount(text):
            types = [type_ or "text"]
        return [cls(text, one, decimal) for one in types]

    def number_match(self, span: NumberSpan, lang: str) -> tuple[int, int | float, str | None] | None:
        """Returns the rank of the match, the number and the `decimal` that it needs, or None if it doesn't match."""
        typed = find_numbers(self.text)[:1]
        if not typed or not _may_equal(typed[0], span):
            return None
        meant = {typed[0].number(NumberStyle(decimal)) for decimal in self.decimal or ".,"}
        # Where the page leaves the decimal mark open, what was typed may settle it.
        decimals = [self.decimal] if self.decimal or span.number(NumberStyle(lang=lang)) is not None else list(".,")
        matches = []
        for decimal in decimals:
            if (number := span.number(NumberStyle(decimal, lang))) is None:
                continue
            if number in meant or span.digits == typed[0].digits:
                matches.append((EQUAL, number, decimal))
            elif int(abs(number)) in meant or abs(number) in meant:
                matches.append((PARTIAL, number, decimal))
        if len(matches) > 1:
            raise ReadError(
                "ambiguous",
                f"The page doesn't say which mark in {span.digits!r} starts the decimals. "
                "Add --decimal . or --decimal , to name it.",
            )
        return matches[0] if matches else None

    def text_match(self, text: str) -> int | None:
        """Returns the rank of the match, or None if the text doesn't contain the term."""
        shown, typed = text.replace("\n", " ").casefold(), self.text.casefold()
        if typed not in shown:
            return None
        is_bounded = regex.search(rf"(?<!\w){regex.escape(typed)}(?!\w)", shown)
        return EQUAL if shown == typed else PARTIAL if is_bounded else INCIDENTAL


@dataclass(frozen=True, slots=True)
class Locator:
    """One way to read a value: its keys in monitors.yaml, and a cost that is lower the likelier it is to last."""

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
    """A place that shows the search term, with its locators, best first."""

    value: Value
    # The surrounding text, by which a person can tell it from the others.
    context: str
    locators: list[Locator]
    rank: int = EQUAL
    is_money: bool = False
    # The list that it is in an item of.
    listing: ListSurvey | None = None

    def in_frame(self, frame: str) -> Candidate:
        return replace(
            self, locators=[replace(locator, keys={"frame": frame} | locator.keys) for locator in self.locators]
        )

    def name(self, locator: Locator) -> str:
        """Returns a name for the value: the last name in its selector or path, or the label that it is found by."""
        if self.is_money:
            return "price"
        where = locator.keys.get("select") or locator.keys.get("json") or ""
        named = regex.findall(r'(?:[=\[]|, )"([^"]*\p{L}[^"]*)"|[.#]([\w-]+)', where.replace('" "', ""))
        return "_".join(regex.findall(r"\p{L}+", "".join(named[-1]).lower())[:3] if named else ()) or "value"


def best(found: list[Candidate]) -> list[Candidate]:
    """Returns the candidates of the best rank."""
    rank = min((one.rank for one in found), default=0)
    return [one for one in found if one.rank == rank]


def _may_equal(typed: NumberSpan, shown: NumberSpan) -> bool:
    """Rules out most numbers by their digits alone, since reading every number on a large page takes seconds."""
    one, other = (
        "".join(str(int(digit)) for digit in m.digits if digit.isdecimal()).strip("0") for m in (typed, shown)
    )
    return other.startswith(one)
