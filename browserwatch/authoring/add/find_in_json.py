"""Finds a value in a JSON document, and writes a JSONPath to it that holds when lists are reordered."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

from browserwatch.authoring.add.candidates import EQUAL, Candidate, Locator, SearchTerm, ValueType, best
from browserwatch.engines.browser.survey.nodes import POSITION_COST
from browserwatch.engines.browser.survey.numbers import find_numbers, is_amount
from browserwatch.model.text import normalise
from browserwatch.model.values import show

# Members that tell a list's items apart, surest first.
_ID_KEYS = ("sku", "symbol", "code", "slug", "key", "id", "name", "title", "label")
_MAX_LEAVES = 200_000


@dataclass(frozen=True, slots=True)
class _Path:
    """A JSONPath that is built step by step."""

    # Up to its last filter, which is left open for more tests, and the plain steps after that.
    filtered: str = ""
    steps: str = ""
    cost: float = 0
    # Whether an equal item beside it would match too.
    may_repeat: bool = False

    def __str__(self) -> str:
        return f"{self.filtered}]{self.steps}" if self.filtered else f"${self.steps}"

    def member(self, name: str) -> Self:
        step = f".{name}" if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else f"[{json.dumps(name)}]"
        return replace(self, steps=self.steps + step)

    def having(self, key: str, value: str | int) -> Self:
        return replace(self, filtered=f"{self}[?@.{key}=={json.dumps(value)}", steps="")

    def at(self, index: int, length: int) -> Self:
        """Selects an item by index. Any item but the first is only matched while the list keeps its length."""
        plain = replace(self, steps=f"{self.steps}[{index}]", cost=self.cost + POSITION_COST * (length > 1))
        if index == 0:
            return plain
        if self.filtered:
            return replace(plain, filtered=f"{self.filtered} && length(@{self.steps})=={length}")
        return replace(plain, filtered=f"{self}[?length({self})=={length} && @=={plain}", steps="", may_repeat=True)

    def locator(self, type_: ValueType) -> Locator:
        typed = {"type": "number"} if type_ == "number" else {"nth": 1} if self.may_repeat else {}
        return Locator({"json": str(self), **typed}, self.cost)


def in_json(text: str, term: SearchTerm) -> list[Candidate] | None:
    """Returns the best candidates, or None if the text isn't JSON."""
    try:
        leaves = list(islice(_leaves(json.loads(text, strict=False), _Path()), _MAX_LEAVES))
    except (ValueError, RecursionError):
        return None
    found = []
    for path, leaf in leaves:
        shown = normalise(json.dumps(leaf) if isinstance(leaf, bool) else show(leaf))
        if term.type == "text":
            if (rank := term.text_match(shown)) is not None:
                found.append(Candidate(shown, shown, [path.locator("text")], rank))
        elif (
            len(inside := find_numbers(shown)) == 1
            and (match := term.number_match(inside[0], "en"))
            and is_amount(shown)
        ):
            found.append(Candidate(match[1], shown, [path.locator("number")], match[0]))
    return best(found)


def likeliest(found: list[Candidate], on_page: Candidate) -> Candidate | None:
    """Returns the JSON candidate that a value on the page came from. Shared words decide between equal ones."""
    equal = [one for one in found if one.rank == EQUAL and one.value == on_page.value]
    words = _words(f"{on_page.name(on_page.locators[0])} {on_page.context} {on_page.locators[0].where}")
    scores = [len(words & _words(one.locators[0].where)) for one in equal]
    top = max(scores, default=0)
    # A short value turns up by chance too.
    if scores.count(top) != 1 or (not top and len(show(on_page.value)) < 3):
        return None
    return equal[scores.index(top)]


def _words(text: str) -> set[str]:
    return {word.lower()[:5] for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", text)}


def _leaves(node: Any, path: _Path, identity: str | None = None) -> Iterator[tuple[_Path, Any]]:
    """Yields each leaf with its path, except the member `identity`, by which `path` finds this node."""
    if isinstance(node, dict):
        for name, member in node.items():
            if name != identity:
                yield from _leaves(member, path.member(name))
    elif isinstance(node, list):
        key = next((key for key in _ID_KEYS if _is_unique_key(node, key)), None)
        for index, item in enumerate(node):
            if key is None:
                yield from _leaves(item, path.at(index, len(node)))
            else:
                yield from _leaves(item, path.having(key, item[key]), key)
                yield path.at(index, len(node)).member(key), item[key]
    elif node is not None:
        yield path, node


def _is_unique_key(items: list[Any], key: str) -> bool:
    names = Counter(item[key] for item in items if isinstance(item, dict) and type(item.get(key)) in (str, int))
    return len(names) == len(items) > 1
