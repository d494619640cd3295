"""Marks the noise in a diff. History keeps readings as they were, so noise differs beside each real change."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import groupby

from browserwatch.model.diffs import Line, diff, split_words
from browserwatch.model.values import Value

# The words that really came or went in one history entry, by value.
ChangedWords = Mapping[str, Sequence[str]]


def changed_words(old: Value, new: Value) -> tuple[str, ...]:
    """Returns each word that a diff of the two values shows as removed or added."""
    return tuple(dict.fromkeys(_changed(diff(old, new, context=0))))


def marked_diff(name: str, old: Value, new: Value, between: Sequence[ChangedWords]) -> list[Line]:
    """Returns the diff of a value, in which a word that no entry in `between` counted as changed is noise.

    Nothing is marked unless every one of those entries says what changed in the value.
    """
    lines = diff(old, new)
    if not between or any(name not in one for one in between):
        return lines
    real = {word for one in between for word in one[name]}
    removed, added = (set(_changed(line for line in lines if line.kind == kind)) for kind in ("removed", "added"))
    # Two diffs may disagree on which of two lines has moved, and a real change must never pass for noise.
    if real and real.isdisjoint(removed | added):
        return lines
    on_both_sides = removed & added
    return [_marked(line, real, on_both_sides) if line.kind in ("removed", "added") else line for line in lines]


def is_only_noise(lines: Sequence[Line]) -> bool:
    """Returns whether a marked diff has noise, and no real change."""
    return any(line.noise for line in lines) and next(_changed(lines), None) is None


def without_noise(lines: Sequence[Line]) -> tuple[str, str]:
    """Returns the old and the new side of a marked diff, with an ellipsis in place of each noisy part."""
    real = [line for line in lines if line.kind != "gap" and not line.is_only_noise]
    old, new = (
        "\n".join(
            "".join("…" if index in line.noise else text for index, (text, _) in enumerate(line.parts))
            for line in real
            if line.kind != other_side
        )
        for other_side in ("added", "removed")
    )
    return old, new


def _changed(lines: Iterable[Line]) -> Iterator[str]:
    runs = (text for line in lines for text, changed in line.parts if changed)
    return (word for text in runs for word in split_words(text) if not word.isspace())


def _marked(line: Line, real: Set[str], on_both_sides: Set[str]) -> Line:
    own = set(_changed([line]))
    # A line that was edited past recognition shows as removed and added whole, with the words that it has kept.
    noise = own - real - on_both_sides if own & real else own
    if not noise:
        return line
    parts, indexes = list[tuple[str, bool]](), list[int]()
    for text, changed in line.parts:
        for run, is_noise in _runs(text, noise) if changed else [(text, False)]:
            if is_noise:
                indexes.append(len(parts))
            parts.append((run, changed and not is_noise and not run.isspace()))
    return Line(line.kind, tuple(parts), tuple(indexes))


def _runs(text: str, noise: Set[str]) -> list[tuple[str, bool]]:
    """Splits changed text into runs, each with whether it is noise. A space is noise only between two noisy words."""
    words = split_words(text)
    marks = [word in noise for word in words]
    for index in range(1, len(words) - 1):
        if words[index].isspace():
            marks[index] = marks[index - 1] and marks[index + 1]
    runs = groupby(range(len(words)), marks.__getitem__)
    return [("".join(words[index] for index in run), is_noise) for is_noise, run in runs]
