"""Adds to YAML text in place, so that its comments and layout stay as they were."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from browserwatch.config import emitting


@dataclass
class Span:
    """Where a node stands in the text. `end` follows its last character, before any comment."""

    start: int
    end: int
    event: yaml.Event
    children: list["Span"] = field(default_factory=list)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.event, yaml.MappingStartEvent)

    @property
    def is_list(self) -> bool:
        return isinstance(self.event, yaml.SequenceStartEvent)

    @property
    def in_brackets(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    def get(self, key: str) -> "Span | None":
        found = zip(self.children[::2], self.children[1::2], strict=True) if self.is_mapping else ()
        return next((value for name, value in found if getattr(name.event, "value", None) == key), None)


def outline(text: str) -> Span | None:
    """Returns the span of the document's top mapping, or None if there are only comments."""
    open_spans = [Span(0, 0, yaml.StreamStartEvent())]
    event: Any
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.NodeEvent):
            start, end = event.start_mark.index, event.end_mark.index  # type: ignore[union-attr]
            span = Span(start, start + len(text[start:end].rstrip()), event)
            open_spans[-1].children.append(span)
            if isinstance(event, yaml.CollectionStartEvent):
                open_spans.append(span)
        elif isinstance(event, yaml.CollectionEndEvent):
            span = open_spans.pop()
            span.end = event.end_mark.index if span.in_brackets else span.children[-1].end  # type: ignore[union-attr]
    return next((span for span in open_spans[0].children if span.is_mapping), None)


def add_to_section(text: str, section: str, named: dict[str, dict[str, Any]]) -> str:
    """Returns the text with entries added to a top-level section, which is created if it is missing."""
    root = outline(text)
    if root is None:
        return _insert_lines(text, len(text), emitting.section(section, named))
    present, step = root.get(section), _indent_step(text, root)
    if present and present.children:
        if present.in_brackets:
            return _add_in_brackets(text, present, emitting.inline(named)[1:-1])
        spaced = len(present.children) == 2 or bool(re.search(r"\n\s*\n", text[present.start : present.end]))
        return _add_below(text, present, [""] * spaced + emitting.entries(named, step, spaced))
    if root.in_brackets:
        if present:
            return replace(text, present, named)
        return _add_in_brackets(text, root, emitting.inline({section: named})[1:-1])
    lines = emitting.indented(emitting.entries(named, step), step)
    if present is None:
        return _add_below(text, root, ["", f"{section}:", *lines])
    # Nothing, or `{}`, stands after the heading.
    heading, column = text[: present.start].rstrip(" "), _column(text, root)
    text = heading + text[present.end :]
    return _insert_lines(text, _after_comments(text, len(heading), column + 1), emitting.indented(lines, column))


def add_pair(text: str, mapping: Span, key: str, value: Any) -> str:
    """Returns the text with a key added to a mapping."""
    if mapping.in_brackets:
        return _add_in_brackets(text, mapping, emitting.inline({key: value})[1:-1])
    return _add_below(text, mapping, list(emitting.pairs({key: value})))


def add_items(text: str, listed: Span, values: list[Any]) -> str:
    """Returns the text with items added to a list."""
    if listed.in_brackets:
        return _add_in_brackets(text, listed, emitting.inline(values)[1:-1])
    return _add_below(text, listed, list(emitting.items(values)))


def replace(text: str, span: Span, value: Any) -> str:
    """Returns the text with one node replaced."""
    return text[: span.start] + " " * (span.start == span.end) + emitting.inline(value) + text[span.end :]


def _add_in_brackets(text: str, span: Span, written: str) -> str:
    if not span.children:
        return text[: span.end - 1] + written + text[span.end - 1 :]
    at = span.children[-1].end
    return f"{text[:at]}, {written}{text[at:]}"


def _add_below(text: str, span: Span, lines: list[str]) -> str:
    column = _column(text, span)
    return _insert_lines(text, _after_comments(text, span.end, column + 1), emitting.indented(lines, column))


def _column(text: str, span: Span) -> int:
    """Returns the column of a mapping's keys or a list's dashes. The span may start at an anchor on the line above."""
    first = span.children[0].start
    at = text.rfind("-", 0, first) if span.is_list else first
    return at - text.rfind("\n", 0, at) - 1


def _indent_step(text: str, root: Span) -> int:
    """Returns by how many spaces the file indents."""
    nested = (span for span in root.children if span.is_mapping and not span.in_brackets)
    return next((_column(text, span) - _column(text, root) for span in nested), 2)


def _after_comments(text: str, at: int, deeper_than: int) -> int:
    """Returns the position after this line and the indented comments below it, which belong to the line."""
    rest = re.compile(rf"[^\n]*\n?(?:(?:[ \t\r]*\n)* {{{deeper_than},}}#[^\n]*\n?)*").match(text, at)
    assert rest
    return rest.end()


def _insert_lines(text: str, at: int, lines: list[str]) -> str:
    line_end = "\r\n" if "\r\n" in text else "\n"
    unfinished = at > 0 and text[at - 1] != "\n"
    return text[:at] + line_end * unfinished + "".join(line + line_end for line in lines) + text[at:]
