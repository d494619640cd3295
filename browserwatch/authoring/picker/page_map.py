"""A page as the picker shows it: a picture, and what can be pointed at in it."""

from dataclasses import dataclass
from typing import Literal

from browserwatch.engines.browser.survey.nodes import POSITION_COST, Node, Survey, as_exclusion
from browserwatch.engines.browser.survey.numbers import is_bare_number, is_part_of_amount
from browserwatch.model.readings import Reading
from browserwatch.model.text import one_line

MAX_PICKABLES = 4000
_MAX_TEXT = 200


@dataclass(frozen=True, slots=True)
class Pickable:
    """A node that a user can point at. Its box is in the picture's pixels, and its text is cut to one line."""

    x: int
    y: int
    width: int
    height: int
    selector: str
    # The selector for leaving it out.
    exclusion: str
    text: str
    type: Literal["text", "number"]
    # For a table's cell, the keys of a value that reads its column.
    column: dict[str, str]


@dataclass(frozen=True, slots=True)
class PageMap:
    # A JPEG.
    picture: bytes
    width: int
    height: int
    # Outer nodes come before those inside them.
    nodes: list[Pickable]
    reading: Reading


def pickables(survey: Survey, width: int, height: int) -> list[Pickable]:
    """Returns the nodes to offer. Of any that look the same, such as a wrapper and its child, the best is kept."""
    best: dict[tuple[int, int, int, int, str], Node] = {}
    for node in survey.nodes:
        x, y = max(0, round(node.x)), max(0, round(node.y))
        box = x, y, min(width, round(node.x + node.width)) - x, min(height, round(node.y + node.height)) - y
        if min(box[2:]) < 2 or not node.visible or not node.selectors:
            continue
        if (not node.text and node.cost >= POSITION_COST) or is_part_of_amount(survey, node):
            continue
        look = (*box, node.text)
        if look not in best or node.cost < best[look].cost:
            best[look] = node
        if len(best) == MAX_PICKABLES:
            break
    return [
        Pickable(
            *look[:4],
            node.selector,
            as_exclusion(node.selector),
            one_line(node.text, _MAX_TEXT),
            "number" if is_bare_number(node.number_text) else "text",
            node.column,
        )
        for look, node in best.items()
    ]
