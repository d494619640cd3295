"""Cuts a diff down to what a message has room for, keeping what changed in view."""

from dataclasses import dataclass
from itertools import groupby

from browserwatch.model.diffs import Line, diff
from browserwatch.model.text import counted
from browserwatch.model.values import Value
from browserwatch.notify.escaping import break_links_in_line

_SIGNS = {"same": "  ", "removed": "- ", "added": "+ ", "gap": "  …"}


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The lines of a diff that a message shows."""

    lines: tuple[Line, ...] = ()
    # Says what was left out, if anything was.
    cut: str = ""

    @property
    def text(self) -> str:
        return "\n".join(_SIGNS[line.kind] + line.text for line in self.lines)


def excerpt(old: Value, new: Value, max_lines: int, width: int, context: int) -> Excerpt:
    """Returns the diff of two values, cut to `max_lines` lines of `width` characters, with links broken."""
    whole = diff(old, new, context)
    chosen = whole if len(whole) <= max_lines else _first_of_each_run(whole, max_lines)
    chosen = chosen[1:] if chosen and chosen[0].kind == "gap" else chosen
    chosen = chosen[:-1] if chosen and chosen[-1].kind == "gap" else chosen
    if left_out := _count_changed(whole) - _count_changed(chosen):
        cut = f"Cut here: {counted(left_out, 'more changed line')}."
    else:
        cut = "Long lines are cut at “…”." if any(len(line.text) > width for line in chosen) else ""
    return Excerpt(tuple(break_links_in_line(_shorten(line, width)) for line in chosen), cut)


def _count_changed(lines: list[Line]) -> int:
    return sum(line.kind in ("removed", "added") for line in lines)


def _first_of_each_run(lines: list[Line], limit: int) -> list[Line]:
    """Returns the start of each run of lines, so that a long removal leaves room for what replaced it."""
    chosen = list[Line]()
    longest = limit // 2 if {"removed", "added"} <= {line.kind for line in lines} else limit
    for _, group in groupby(lines, lambda line: line.kind):
        run = list(group)
        chosen += run if len(run) <= longest else [*run[: longest - 1], Line("gap")]
        if len(chosen) >= limit:
            break
    return chosen[:limit]


def _shorten(line: Line, width: int) -> Line:
    """Cuts a line to the width, taking out unchanged text first."""
    if len(line.text) <= width:
        return line
    parts, room, margin = list[tuple[str, bool]](), width - 1, width // 6
    for index, (text, changed) in enumerate(line.parts):
        if not changed and len(line.parts) > 1 and len(text) > 2 * margin:
            head = text[:margin] if index else ""
            tail = text[-margin:] if index < len(line.parts) - 1 else ""
            text = f"{head}…{tail}"
        if len(text) > room:
            return Line(line.kind, (*parts, (text[:room] + "…", changed)))
        parts.append((text, changed))
        room -= len(text)
    return Line(line.kind, tuple(parts))
