"""Ranks the nodes that may now hold a value whose selector no longer matches."""

import re
from contextlib import suppress
from dataclasses import dataclass

from rapidfuzz import fuzz

from browserwatch.engines.browser.survey.nodes import Node, Survey
from browserwatch.engines.browser.survey.numbers import is_part_of_amount
from browserwatch.extract.values import Ignored, Matches, extract
from browserwatch.model.errors import ReadError
from browserwatch.model.value_spec import ValueSpec
from browserwatch.model.values import Value, show

# Words of a selector that say nothing about what it finds.
_SYNTAX = re.compile(
    r"div|span|class|data|test(id)?|text|normalize|space|contains|concat|nth|type|child|following|preceding|sibling"
    r"|ancestor|table|position|count|xpath|not|root|body|html"
)
# A node is suggested from _MIN_SCORE. Showing the last value is enough by itself, and so is a similar name.
_MIN_SCORE, _SAME_VALUE, _SAME_NAME, _SIMILAR_VALUE = 1.5, 2.5, 2.0, 1.0
_MAX_SCORED = 3000


@dataclass(frozen=True, slots=True)
class SuggestedNode:
    selector: str
    text: str


def suggest_nodes(survey: Survey, name: str, spec: ValueSpec, ignore: Ignored, last: Value) -> list[SuggestedNode]:
    """Returns the likeliest node, and up to two that are as likely, judged by the last value and by similar names."""
    old_words = _words(spec.select or "")
    # The end of a selector says most about its node, and the value's own name may say as much.
    clues = dict.fromkeys(old_words, 0.3) | dict.fromkeys([*old_words[-1:], *_words(name)], 1.0)
    scored: dict[int, tuple[float, Node]] = {}
    for index, node in survey.readable():
        if len(scored) < _MAX_SCORED and (value := _read(survey, node, spec, ignore)) is not None:
            scored[index] = _value_score(value, last, node) + _name_score(clues, node), node
    # Of a node and its wrappers only one is kept: by score, then shortest text, then best selector.
    ranked = sorted(scored, key=lambda index: (-scored[index][0], len(scored[index][1].text), scored[index][1].cost))
    chosen: list[int] = []
    for index in ranked:
        if scored[index][0] < max(_MIN_SCORE, scored[ranked[0]][0] - 0.1) or len(chosen) == 3:
            break
        if not any(other in survey.ancestry(index) or index in survey.ancestry(other) for other in chosen):
            chosen.append(index)
    return [SuggestedNode(survey.nodes[index].selector, survey.nodes[index].text) for index in chosen]


def _read(survey: Survey, node: Node, spec: ValueSpec, ignore: Ignored) -> Value:
    is_number = spec.type == "number"
    if is_number and (not node.number_text or is_part_of_amount(survey, node)):
        return None
    with suppress(ReadError):
        return extract(spec, ignore, Matches([node.number_text if is_number else node.text], lang=node.lang))
    return None


def _value_score(value: Value, last: Value, node: Node) -> float:
    if last is None:
        return 0
    if isinstance(value, int | float) and isinstance(last, int | float):
        # A number in a sentence is more likely a coincidence.
        weight = max(0.6, 1 - 0.15 * len(_words(node.text)))
        nearness = 1 - abs(value - last) / max(abs(value), abs(last), 1)
        return weight * (_SAME_VALUE if value == last else _SIMILAR_VALUE * max(nearness, 0))
    likeness = fuzz.ratio(show(value)[:500], show(last)[:500]) / 100
    return _SAME_VALUE * likeness if likeness > 0.8 else _SIMILAR_VALUE * likeness


def _name_score(clues: dict[str, float], node: Node) -> float:
    words = set(_words(" ".join([*node.group_selectors, *node.selectors, *node.by_own_label])))
    shared = sum(weight for clue, weight in clues.items() if any(fuzz.ratio(clue, word) >= 80 for word in words))
    return _SAME_NAME * min(shared, 1) + 0.2 * shared


def _words(text: str) -> list[str]:
    words = (word.lower() for word in re.findall(r"[A-Z]?[^\W\d_A-Z]{2,}|[A-Z]{3,}", text))
    return [word for word in words if len(word) > 2 and not _SYNTAX.fullmatch(word)]
