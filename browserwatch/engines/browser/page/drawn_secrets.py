"""Finds where secrets are drawn, from a DevTools DOM snapshot. It is pure, so no secret leaves this process.

A snapshot holds every document of one renderer process, with closed shadow roots and the text that CSS generates.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple, Self

from browserwatch.model.escapes import Span, merged
from browserwatch.model.secrets import Secrets

SNAPSHOT_OPTIONS = {"computedStyles": ["visibility"]}

# Elements that draw their value, an attribute, their options or a file, none of which is text in the snapshot.
_OPAQUE = {"input", "textarea", "select", "option", "optgroup", "img", "image", "video", "object", "embed"}
_ELEMENT_NODE, _TEXT_NODE = 1, 3


class Box(NamedTuple):
    """A rectangle in CSS pixels."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of_size(cls, x: float, y: float, width: float, height: float) -> Self:
        return cls(x, y, x + width, y + height)

    @property
    def is_empty(self) -> bool:
        return self.right <= self.left or self.bottom <= self.top

    def moved(self, x: float, y: float) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def within(self, other: "Box") -> "Box":
        """Returns the part of this box that is inside the other, which may be empty."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


@dataclass(frozen=True, slots=True)
class DrawnSecret:
    """A secret, or the part of one that a single node draws."""

    # The element, or the node's lines that hold the secret, relative to the corner of the root element.
    boxes: list[Box]
    # For plain text: its node's backend id, and the secret's start and end in UTF-16 units, for a closer measure.
    characters: tuple[int, int, int] | None = None
    # The characters themselves, if they are text.
    text: str = ""


def drawn_secrets(snapshot: dict[str, Any], secrets: Secrets) -> dict[str, list[DrawnSecret]]:
    """Returns the secrets that each document of the snapshot draws, by frame id."""
    strings: list[str] = snapshot["strings"]
    tainted = {index for index, _, _ in _find_in_pieces(strings, secrets, "\0")}
    return {
        strings[document["frameId"]]: _Document(document, strings).drawn(secrets, tainted)
        for document in snapshot["documents"]
    }


class _Document:
    """One document of a snapshot. Its tables refer to strings, nodes and layout objects by their indexes."""

    def __init__(self, document: dict[str, Any], strings: list[str]) -> None:
        self._nodes, self._layout, self._lines = document["nodes"], document["layout"], document["textBoxes"]
        self._strings = strings
        self._values = self._rare("inputValue") | self._rare("textValue")
        self._layout_of = {node: index for index, node in reversed(list(enumerate(self._layout["nodeIndex"])))}
        root = next((index for node, index in sorted(self._layout_of.items()) if self._is(node, _ELEMENT_NODE)), None)
        self._origin = (0, 0) if root is None else self._layout["bounds"][root][:2]

    def drawn(self, secrets: Secrets, tainted: set[int]) -> list[DrawnSecret]:
        """Returns what draws a secret. `tainted` has the indexes of the snapshot's strings that hold one."""
        elements = [DrawnSecret([self._box(index)]) for index in sorted(set(self._opaque_elements(tainted)))]
        return [*self._in_text(secrets), *elements]

    def _in_text(self, secrets: Secrets) -> Iterator[DrawnSecret]:
        """Searches all visible text as one string, since a secret may be split over nodes and fields."""
        pieces = {index: text for index in range(len(self._layout["text"])) if (text := self._visible_text(index))}
        indexes, lines = list(pieces), defaultdict[int, list[int]](list)
        for line, index in enumerate(self._lines["layoutIndex"]):
            lines[index].append(line)
        for place, spans in _spans_by_piece(list(pieces.values()), secrets).items():
            index = indexes[place]
            if self._layout["nodeIndex"][index] in self._values:
                yield DrawnSecret([self._box(index)])
            else:
                yield from self._in_node(index, pieces[index], spans, lines[index])

    def _in_node(self, index: int, text: str, spans: list[Span], lines: list[int]) -> Iterator[DrawnSecret]:
        node = self._layout["nodeIndex"][index]
        is_plain = self._is(node, _TEXT_NODE) and text == self._string(self._nodes["nodeValue"][node])
        lines = sorted(lines, key=lambda line: self._lines["start"][line])
        ends = [self._lines["start"][line] + self._lines["length"][line] for line in lines]
        position = units = 0
        for start, end in spans:
            first = units + _utf16_length(text[position:start])
            position, units = end, first + _utf16_length(text[start:end])
            boxes = []
            for place in range(bisect_right(ends, first), len(lines)):
                if self._lines["start"][lines[place]] >= units:
                    break
                boxes.append(self._relative(self._lines["bounds"][lines[place]]))
            characters = (self._nodes["backendNodeId"][node], first, units) if is_plain else None
            yield DrawnSecret(boxes, characters, text[start:end])

    def _visible_text(self, index: int) -> str:
        node = self._layout["nodeIndex"][index]
        if not self._is_visible(index):
            return ""
        if node in self._values:
            return self._string(self._values[node])
        drawn, written = self._string(self._layout["text"][index]), self._string(self._nodes["nodeValue"][node])
        # `text-transform` changes the case of what is drawn, but a reader could undo that.
        return written if len(written) == len(drawn) else drawn

    def _opaque_elements(self, tainted: set[int]) -> Iterator[int]:
        """Yields the layout indexes of the fields and images that hold a secret, and of canvases that might."""
        if not tainted:
            return
        sources = self._rare("currentSourceURL")
        # For each node, itself or its nearest ancestor that is laid out. Parents come before their children.
        drawn_by: list[int] = []
        for node, parent in enumerate(self._nodes["parentIndex"]):
            drawn_by.append(node if node in self._layout_of or parent < 0 else drawn_by[parent])
            held = (self._nodes["nodeValue"][node], sources.get(node), *self._nodes["attributes"][node])
            name = self._string(self._nodes["nodeName"][drawn_by[node]]).lower()
            # A script can paint on a canvas whatever the page holds.
            if name == "canvas" or (name in _OPAQUE and not tainted.isdisjoint(held)):
                index = self._layout_of[drawn_by[node]]
                if self._is_visible(index):
                    yield index

    def _is_visible(self, index: int) -> bool:
        return "hidden" not in map(self._string, self._layout["styles"][index])

    def _is(self, node: int, node_type: int) -> bool:
        return bool(self._nodes["nodeType"][node] == node_type)

    def _box(self, index: int) -> Box:
        return self._relative(self._layout["bounds"][index])

    def _relative(self, bounds: list[float]) -> Box:
        return Box.of_size(*bounds).moved(-self._origin[0], -self._origin[1])

    def _rare(self, table: str) -> dict[int, int]:
        return dict(zip(self._nodes[table]["index"], self._nodes[table]["value"], strict=True))

    def _string(self, index: int) -> str:
        return self._strings[index] if index >= 0 else ""


def _spans_by_piece(pieces: list[str], secrets: Secrets) -> dict[int, list[Span]]:
    spans = defaultdict[int, list[Span]](list)
    for index, start, end in _find_in_pieces(pieces, secrets, ""):
        spans[index].append((start, end))
    return spans


def _find_in_pieces(pieces: list[str], secrets: Secrets, separator: str) -> Iterator[tuple[int, int, int]]:
    """Searches the pieces as one text, and yields a piece's index with a start and end in it for each part found."""
    starts = [0, *accumulate(len(piece) + len(separator) for piece in pieces)]
    text = separator.join(pieces)
    # CSS may draw text in any case. Only İ would change its length in small letters.
    in_small_letters = secrets.find_in_page_text(text.replace("İ", "i").lower())
    for start, end in merged([*secrets.find_in_page_text(text), *in_small_letters]):
        for index in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            yield index, max(start - starts[index], 0), min(end - starts[index], len(pieces[index]))


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
