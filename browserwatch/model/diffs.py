"""Compares two values line by line and word by word, in time that is linear in their size."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel, Postfix, Prefix

from browserwatch.model.values import LINK, Row, Scalar, Value, has_fields, lines, show_row

LineKind = Literal["same", "removed", "added", "gap"]
# A position in the old sequence, and one in the new that holds the same item.
_Match = tuple[int, int]

# An exact comparison costs the product of the two lengths, so it only ever sees this many items of each.
_WINDOW = 1024
# An edited line's new form is looked for among this many lines, by this many of its first characters.
_LOOKAHEAD, _SAMPLE = 16, 300
_SIMILAR_PERCENT = 50
# Thai, Lao, Burmese, Khmer, kana and Han put no spaces between words, so each character stands alone.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# Vowel signs and accents, which `\w` leaves out.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_WORD = re.compile(rf"\d+(?:[.,:]\d+)+|(?:[^\W{UNSPACED}]|[{_MARKS}])+|\s+|.")


@dataclass(frozen=True, slots=True)
class Line:
    """One line of a diff.

    Each part is a run of text and whether it changed. A gap stands for unchanged lines, and has no parts.
    `noise` holds the indexes of the parts that differ, but were left out of the comparison and so count as unchanged.
    """

    kind: LineKind
    parts: tuple[tuple[str, bool], ...] = ()
    noise: tuple[int, ...] = ()

    @property
    def is_only_noise(self) -> bool:
        return bool(self.noise) and not any(changed for _, changed in self.parts)

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.parts)


def diff(old: Value, new: Value, context: int = 2) -> list[Line]:
    """Returns the changed lines, with `context` unchanged ones on either side, or nothing if the values are equal."""
    if isinstance(old, dict) and isinstance(new, dict):
        return _diff_rows(old, new, 0 if has_fields(old) or has_fields(new) else context)
    before, after = lines(old), lines(new)
    if before == after:
        return []
    result, unchanged = list[Line](), list[str]()
    old_at = new_at = 0
    for old_match, new_match in [*common_subsequence(before, after), (len(before), len(after))]:
        if old_match > old_at or new_match > new_at:
            result += _context(unchanged, context if result else 0, context)
            result += _replacement(before[old_at:old_match], after[new_at:new_match])
            unchanged = []
        unchanged += before[old_match : old_match + 1]
        old_at, new_at = old_match + 1, new_match + 1
    return result + _context(unchanged, context, 0)


def _diff_rows(old: dict[str, Scalar | Row], new: dict[str, Scalar | Row], context: int) -> list[Line]:
    """Returns the diff by row and field, so that a row that came is never taken for an edit of one that went."""
    result, unchanged = list[Line](), list[str]()
    for key in sorted(old.keys() | new.keys()):
        if key not in old or key not in new:
            text = show_row(key, new[key] if key in new else old[key])
            changes = _whole_lines("added" if key in new else "removed", text.splitlines())
        else:
            changes = _diff_row(key, old[key], new[key])
        if changes:
            result += [*(_context(unchanged, context if result else 0, context) if context else ()), *changes]
            unchanged = []
        elif context:
            unchanged += show_row(key, new[key]).splitlines()
    return result + _context(unchanged, context, 0) if result else []


def _diff_row(key: str, old: Scalar | Row, new: Scalar | Row) -> list[Line]:
    if old == new:
        return []
    pairs = [(show_row(key, old), show_row(key, new))]
    if isinstance(old, dict) and isinstance(new, dict):
        differing = [name for name in new | old if name != LINK and old.get(name) != new.get(name)]
        pairs = [(show_row(key, {name: old.get(name)}), show_row(key, {name: new.get(name)})) for name in differing]
    return [line for before, after in pairs for line in diff(before, after, context=1)]


def _context(unchanged: list[str], head: int, tail: int) -> list[Line]:
    """Returns the first `head` and last `tail` unchanged lines, with a gap for those between."""
    if len(unchanged) <= head + tail:
        return _whole_lines("same", unchanged)
    return [
        *_whole_lines("same", unchanged[:head]),
        Line("gap"),
        *_whole_lines("same", unchanged[len(unchanged) - tail :]),
    ]


def _whole_lines(kind: LineKind, texts: list[str]) -> list[Line]:
    return [Line(kind, ((text, kind != "same"),)) for text in texts]


def _replacement(removed: list[str], added: list[str]) -> Iterator[Line]:
    """Yields the lines of one changed block, with each edited line right before its new form."""
    samples = [text[:_SAMPLE] for text in added]
    old_at = new_at = 0
    for index, text in enumerate(removed):
        in_step = len(removed) - index == len(added) - new_at
        offset = _find_new_form(text[:_SAMPLE], samples[new_at : new_at + _LOOKAHEAD], in_step)
        if offset is not None or len(removed) == len(added) == 1:
            partner = new_at + (offset or 0)
            yield from _whole_lines("removed", removed[old_at:index])
            yield from _whole_lines("added", added[new_at:partner])
            yield from _word_diff(text, added[partner])
            old_at, new_at = index + 1, partner + 1
    yield from _whole_lines("removed", removed[old_at:])
    yield from _whole_lines("added", added[new_at:])


def _find_new_form(text: str, candidates: list[str], in_step: bool) -> int | None:
    """Returns the index of the candidate that is an edit of `text`, or None.

    The rows of a table are all similar, so while both sides have equally many lines left (`in_step`), the next
    candidate is preferred.
    """
    if in_step and fuzz.ratio(text, candidates[0]) >= _SIMILAR_PERCENT:
        return 0
    best = process.extractOne(text, candidates, scorer=fuzz.ratio, score_cutoff=_SIMILAR_PERCENT)
    return best[2] if best else None


def split_words(text: str) -> list[str]:
    """Returns the words, signs and runs of white space that a line is compared by."""
    return _WORD.findall(text)


def _word_diff(old: str, new: str) -> tuple[Line, Line]:
    before, after = split_words(old), split_words(new)
    matches = common_subsequence(before, after)
    return (
        Line("removed", _runs(before, {index for index, _ in matches})),
        Line("added", _runs(after, {index for _, index in matches})),
    )


def _runs(words: list[str], kept: set[int]) -> tuple[tuple[str, bool], ...]:
    """Groups words into runs of changed and unchanged text. `kept` holds the indexes of the unchanged words."""
    changed = [index not in kept for index in range(len(words))]
    for index in range(1, len(words) - 1):
        # A space joins two changed words into one change, and is no part of a change that it only borders.
        if words[index].isspace() and (changed[index - 1] or changed[index + 1]):
            changed[index] = changed[index - 1] and changed[index + 1]
    runs = groupby(range(len(words)), changed.__getitem__)
    return tuple(("".join(words[index] for index in run), is_changed) for is_changed, run in runs)


def common_subsequence(old: Sequence[str], new: Sequence[str]) -> list[_Match]:
    """Returns a common subsequence: the longest if either side is short, and nearly the longest otherwise."""
    codes = {text: code for code, text in enumerate(set(old).intersection(new))}
    # What only one side has can't match, and leaving it out keeps the rest within a window of each other.
    old_places = [index for index, text in enumerate(old) if text in codes]
    new_places = [index for index, text in enumerate(new) if text in codes]
    before, after = [codes[old[index]] for index in old_places], [codes[new[index]] for index in new_places]
    found = _match_between(before, after, [])
    if max(len(before), len(after)) > _WINDOW and len(found) < min(len(before), len(after)):
        # Windows do badly after a long move, and anchors when a rare item moves among common ones, so try both.
        found = max(found, _match_between(before, after, _find_anchors(before, after)), key=len)
    return [(old_places[one], new_places[other]) for one, other in found]


def _match_between(old: list[int], new: list[int], anchors: list[_Match]) -> list[_Match]:
    """Returns the anchors, with the matches that are found in the stretches between them."""
    found, old_at, new_at = list[_Match](), 0, 0
    for old_end, new_end in [*anchors, (len(old), len(new))]:
        if old_end > old_at and new_end > new_at:
            stretch = _match_by_windows(old[old_at:old_end], new[new_at:new_end])
            found += [(old_at + one, new_at + other) for one, other in stretch]
        found.append((old_end, new_end))
        old_at, new_at = old_end + 1, new_end + 1
    return found[:-1]


def _match_by_windows(old: list[int], new: list[int]) -> list[_Match]:
    """Returns a common subsequence, found by exact comparisons of overlapping windows."""
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    old_end, new_end = len(old) - tail, len(new) - tail
    found, old_at, new_at = [(index, index) for index in range(head)], head, head
    while old_at < old_end and new_at < new_end:
        is_last = min(old_end - old_at, new_end - new_at) <= _WINDOW
        size = max(old_end, new_end) if is_last else _WINDOW
        window = Indel.opcodes(old[old_at : min(old_at + size, old_end)], new[new_at : min(new_at + size, new_end)])
        matched = [
            (old_at + block.a + step, new_at + block.b + step)
            for block in window.as_matching_blocks()
            for step in range(block.size)
        ]
        if is_last:
            found += matched
            break
        # A window's far half is matched without knowing what follows, so it is done again with the next.
        half = _WINDOW // 2
        sure = [(one, other) for one, other in matched if one < old_at + half and other < new_at + half]
        found += sure
        unsure = matched[len(sure) :]
        old_at, new_at = unsure[0] if unsure else (old_at + half, new_at + half)
    return found + [(old_end + step, new_end + step) for step in range(tail)]


def _find_anchors(old: list[int], new: list[int]) -> list[_Match]:
    """Returns the longest chain of items that each side has exactly once, in the same order."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {item: index for index, item in enumerate(new) if old_counts[item] == new_counts[item] == 1}
    # Patience sorting: `ends[n]` is the earliest that a chain of n + 1 matches can end.
    ends, previous = list[_Match](), dict[_Match, _Match | None]()
    for match in ((index, places[item]) for index, item in enumerate(old) if item in places):
        length = bisect_left(ends, match[1], key=lambda end: end[1])
        previous[match] = ends[length - 1] if length else None
        ends[length : length + 1] = [match]
    chain, link = [], ends[-1] if ends else None
    while link:
        chain.append(link)
        link = previous[link]
    return chain[::-1]
