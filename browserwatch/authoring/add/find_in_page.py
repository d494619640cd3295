"""Finds the nodes that show a text or number, and the ways to read it again, most lasting first."""

from collections.abc import Iterator
from typing import Any

import regex

from browserwatch.authoring.add.candidates import AS_TYPED, EQUAL, IN_PASSING, Candidate, Wanted, Way, best
from browserwatch.authoring.wildcards import literal
from browserwatch.engines.browser.survey.mentions import NUMBER, Mention, is_part_of_amount, mentions
from browserwatch.engines.browser.survey.nodes import Node, Survey
from browserwatch.extract.values import Matches, extract
from browserwatch.model.errors import ReadError
from browserwatch.model.value_spec import ValueSpec
from browserwatch.model.values import Value

_MAX_WAYS, _MAX_CANDIDATES = 5, 200
# Beside a selector's own cost: for reading the words around a number too, and for cutting it out with a regex.
_WORDS_COST, _REGEX_COST, _WHOLE_PAGE_COST = 1, 6, 14
# And for each level further out, where more may come to stand beside the value.
_CLIMB_COST = 1.25
_MAX_LABELLED = 80


def candidates(survey: Survey, wanted: Wanted) -> list[Candidate]:
    """In the page's order. A node counts only if none inside it matches."""
    found, outer = list[Candidate](), set[int]()
    for place, _ in reversed(list(survey.readable())):
        if place not in outer and (
            here := list((_numbers if wanted.type == "number" else _texts)(survey, place, wanted))
        ):
            found += reversed(here)
            outer.update(survey.lineage(place))
    return best(found[::-1])[:_MAX_CANDIDATES]


def in_document(text: str, wanted: Wanted) -> list[Candidate]:
    """A number in plain text or a PDF, where only the words around it can say which is meant."""
    whole = Survey([Node(text=text, amount=text, selectors={"": 0})])
    return best(list(_numbers(whole, 0, wanted))) if wanted.type == "number" else []


def _texts(survey: Survey, place: int, wanted: Wanted) -> Iterator[Candidate]:
    node = survey.nodes[place]
    if (rank := wanted.text_match(node.text)) is not None:
        ways = (
            Way({"select": selector}, cost + _climb_cost(node, holder, climbed))
            for climbed, holder in enumerate(_holders(survey, place))
            if holder.text == node.text
            for selector, cost in holder.selectors.items()
        )
        yield Candidate(node.text, _context(survey, place), _cheapest(ways), rank)


def _numbers(survey: Survey, place: int, wanted: Wanted) -> Iterator[Candidate]:
    node = survey.nodes[place]
    for mention in mentions(node.amount):
        if not (match := wanted.number_match(mention, node.lang)) or is_part_of_amount(survey, node):
            continue
        rank, number, decimal = match
        views = [mention, *_from_parent(survey, node, mention)]
        if regex.search(r"\p{Latin}-?\Z|\A[:-]\Z", mention.lead) or mention.trail in (":", "-"):
            rank = IN_PASSING  # in a name, a time or a date
        elif regex.search(r"[^\d\s.,-]", wanted.text) and any(
            _squeezed(wanted.text) in _squeezed(one.text) for one in views
        ):
            rank = AS_TYPED if rank == EQUAL else rank
        typed = {"type": "number"} | ({"decimal": decimal} if decimal else {})
        if ways := _cheapest(_number_ways(survey, place, mention, number, typed)):
            is_one_of_many = len(mentions(node.amount)) > 1
            context = mention.text if is_one_of_many else _context(survey, place)
            is_money = any(regex.search(r"\p{Sc}", one.lead[-2:] + one.trail[:2]) for one in views)
            yield Candidate(number, context, ways, rank, is_money)


def _number_ways(survey: Survey, place: int, mention: Mention, number: float, typed: dict[str, Any]) -> Iterator[Way]:
    node = survey.nodes[place]
    # A number with a line to itself can be told from those in whatever comes to stand above or below it.
    has_own_line = node.is_block and mention.text == node.amount and (mention.lead or mention.trail)
    line = f"^{literal(mention.lead)}{NUMBER}{literal(mention.trail)}$" if has_own_line else None
    for climbed, holder in enumerate(_holders(survey, place)):
        inside = mentions(holder.amount)
        if line and holder.amount != node.amount and _is_unique(line, holder.amount):
            narrowing, extra = {"regex": line}, _WORDS_COST if len(inside) == 1 else _REGEX_COST
        elif len(inside) == 1 and (holder is node or len(holder.amount) <= _MAX_LABELLED):
            narrowing, extra = {}, _WORDS_COST * (len(holder.amount) > len(node.amount) + 4)
        else:
            # Unless it is cut out, another number in reach would be read on the day that this one is missing.
            same = [mention] if holder is node else [one for one in inside if one.digits == mention.digits]
            unique = (one for one in _regexes(same[0], holder is not node) if _is_unique(one, holder.amount))
            if len(same) != 1 or not (pattern := next(unique, None)):
                continue
            narrowing, extra = {"regex": pattern}, _REGEX_COST * (holder is not node)
        if _reads(narrowing | typed, holder) == number:
            for selector, cost in (holder.selectors | holder.by_own_label).items():
                yield Way(
                    ({"select": selector} if selector else {}) | narrowing | typed,
                    cost + extra + _climb_cost(node, holder, climbed),
                )
    for pattern in _regexes(mention, needs_words=True):
        if _reads({"regex": pattern} | typed, node) == number:
            yield Way({"regex": pattern} | typed, _WHOLE_PAGE_COST)


def _climb_cost(node: Node, holder: Node, climbed: int) -> float:
    """A node with a name of its own is left less readily, and a table's cell hardly at all."""
    if holder is node:
        return 0
    if holder.parent is None or holder.tag in ("tr", "tbody", "table") or node.tag == "td":
        return _WHOLE_PAGE_COST
    return _CLIMB_COST * (climbed + bool(node.kinds))


def _regexes(mention: Mention, needs_words: bool) -> Iterator[str]:
    """The match takes in the words beside the number, so that its sign, currency and scale are read with it."""
    last_word, first_word = regex.search(r"\S* ?\Z", mention.lead), regex.match(r" ?\S*", mention.trail)
    assert last_word and first_word
    for lead, trail in dict.fromkeys([(last_word[0], first_word[0]), (mention.lead, mention.trail)]):
        if not needs_words or regex.search(r"\p{L}{2}", lead + trail):
            start = "^" * (mention.starts_line and lead == mention.lead and not regex.search(r"\p{L}", lead))
            yield start + literal(lead) + NUMBER + literal(trail) + "$" * (mention.ends_line and not trail)


def _is_unique(pattern: str, text: str) -> bool:
    return extract(ValueSpec(regex=pattern, type="count"), (), Matches([text])) == 1


def _reads(keys: dict[str, Any], node: Node) -> Value:
    try:
        return extract(ValueSpec.model_validate(keys), (), Matches([node.amount], lang=node.lang))
    except ReadError:
        return None


def _holders(survey: Survey, place: int) -> Iterator[Node]:
    """The node and those around it that are small enough to be known in full."""
    return (node for at in survey.lineage(place) if (node := survey.nodes[at]).whole and node.visible)


def _from_parent(survey: Survey, node: Node, mention: Mention) -> list[Mention]:
    """The same number with what stands beside its node, such as a currency mark."""
    around = "" if node.parent is None else survey.nodes[node.parent].amount
    same = [one for one in mentions(around) if one.digits == mention.digits]
    return same if len(same) == 1 else []


def _context(survey: Survey, place: int) -> str:
    own = survey.nodes[place].text
    wider = next((holder.text for holder in _holders(survey, place) if len(holder.text) > len(own) + 3), own)
    start = max(0, wider.find(own) - 40)
    return "…" * bool(start) + wider[start:]


def _cheapest(ways: Iterator[Way]) -> list[Way]:
    return sorted(ways, key=lambda way: way.cost)[:_MAX_WAYS]


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())
