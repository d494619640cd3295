"""A page as the picker shows it: a picture, and what can be pointed at in it."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from browserwatch.authoring.units import unit_to_write
from browserwatch.engines.browser.page.drawn_secrets import Box
from browserwatch.engines.browser.page.redaction import Covers
from browserwatch.engines.browser.survey.nodes import POSITION_COST, Node, Survey, as_exclusion
from browserwatch.engines.browser.survey.numbers import is_amount, is_bare_number, is_part_of_amount
from browserwatch.extract.numbers import NumberStyle, read_number
from browserwatch.model.errors import ReadError
from browserwatch.model.readings import Reading
from browserwatch.model.secrets import MASK, Secrets
from browserwatch.model.text import one_line

MAX_PICKABLES = 4000
_MAX_TEXT = 200
_QUOTED = re.compile(r'"[^"]*"')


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
    # The unit of its number, if it shows one.
    unit: str
    # The selector of the iframe that it lies in, if any.
    frame: str = ""


@dataclass(frozen=True, slots=True)
class PageMap:
    # A JPEG.
    picture: bytes
    width: int
    height: int
    # Outer nodes come before those inside them.
    nodes: list[Pickable]
    reading: Reading


def without_secrets(survey: Survey, secrets: Secrets, covers: Covers) -> Survey:
    """Returns the survey with secrets masked, along with the pieces of any that is split over several nodes."""
    survey = survey.masked(secrets)
    if not (pieces := {piece for text in covers.texts for piece in text.split()}):
        return survey
    any_piece = re.compile("|".join(map(re.escape, pieces)), re.IGNORECASE)

    def quotes_a_piece(selector: str) -> bool:
        return any(map(any_piece.search, _QUOTED.findall(selector)))

    def masked(node: Node) -> Node:
        box = Box.of_size(node.x, node.y, node.width, node.height).grown(-1)
        is_masked = node.is_complete and MASK in node.text and not any_piece.search(node.text)
        if node.text and not is_masked and any(not box.within(cover).is_empty for cover in covers.boxes):
            node = replace(node, text=MASK, number_text="")
        selectors = {selector: cost for selector, cost in node.selectors.items() if not quotes_a_piece(selector)}
        column = {} if any(map(quotes_a_piece, node.column.values())) else node.column
        return replace(node, selectors=selectors, column=column)

    return replace(survey, nodes=list(map(masked, survey.nodes)))


def pickables(survey: Survey, width: int, height: int) -> list[Pickable]:
    """Returns the nodes to offer. Of any that look the same, such as a wrapper and its child, the best is kept."""
    best: dict[tuple[int, int, int, int, str], Node] = {}
    for node in survey.nodes:
        x, y = max(0, round(node.x)), max(0, round(node.y))
        box = x, y, min(width, round(node.x + node.width)) - x, min(height, round(node.y + node.height)) - y
        if min(box[2:]) < 2 or not node.visible or not node.selectors:
            continue
        if (not node.text and node.cost >= POSITION_COST and node.tag != "iframe") or is_part_of_amount(survey, node):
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
            _unit(node),
        )
        for look, node in best.items()
    ]


def placed_in(frame: Node, survey: Survey) -> Survey:
    """Returns the survey of an iframe with its boxes moved to where the page shows them, and cut to the iframe."""

    def placed(node: Node) -> Node:
        x, y = max(node.x, 0), max(node.y, 0)
        width, height = min(node.x + node.width, frame.width) - x, min(node.y + node.height, frame.height) - y
        return replace(node, x=frame.x + x, y=frame.y + y, width=max(width, 0), height=max(height, 0))

    return replace(survey, nodes=list(map(placed, survey.nodes)))


def in_frame(frame: Node, nodes: list[Pickable]) -> list[Pickable]:
    """Marks nodes as lying in an iframe. Leaving one out leaves out the iframe, as its selector could match outside."""
    return [replace(node, frame=frame.selector, exclusion=as_exclusion(frame.selector)) for node in nodes if node.text]


def _unit(node: Node) -> str:
    try:
        return (
            unit_to_write(read_number(node.number_text, NumberStyle(lang=node.lang)))
            if is_amount(node.number_text)
            else ""
        )
    except ReadError:
        return ""
