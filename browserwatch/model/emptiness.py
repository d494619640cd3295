"""Recognises values that a half-drawn page would give: empty ones, placeholders, and ones that have lost a part."""

import re
from collections import Counter
from collections.abc import Iterator

from browserwatch.model.values import Scalar, Value, field_names, has_fields, lines, rows_of

_WAITING = re.compile(r"(?:[^\s\d]{1,25} ){0,3}[^\s\d]{0,25}(?:…|\.\.\.)|loading|please wait", re.IGNORECASE)
_BLANK = re.compile(r"[-–—?.\s]{1,5}|n/a|nan|null|undefined", re.IGNORECASE)


def is_empty(value: Value) -> bool:
    """Returns whether the value is 0, false, null, or has no items, or has a field that is so in every row."""
    return not value or any(not any(cells) for cells in _columns(value))


def says_loading(value: Value) -> bool:
    """Returns whether the whole value is a few words such as "Loading…", or if one field is in every row."""
    if has_fields(value):
        return any(all(map(says_loading, cells)) for cells in _columns(value))
    return isinstance(value, str) and bool(_WAITING.fullmatch(value))


def is_placeholder(value: Value) -> bool:
    """Returns whether the whole value is what a page shows until it has something to show."""
    if has_fields(value):
        return any(all(map(is_placeholder, cells)) for cells in _columns(value))
    return says_loading(value) or (isinstance(value, str) and bool(_BLANK.fullmatch(value)))


def has_shrunk(old: Value, new: Value, is_count: bool = False) -> bool:
    """Returns whether something has gone from the value, with little or nothing in its place."""
    if has_fields(old) and has_fields(new):
        return _size(new, False) < _size(old, False) or any(lost for lost, _ in _lost_cells(old, new))
    if is_empty(old) or is_placeholder(old) or old == new:
        return False
    if is_empty(new) or is_placeholder(new):
        return True
    if isinstance(old, str) and isinstance(new, str):
        before, after = Counter(lines(old)), Counter(line for line in lines(new) if not is_placeholder(line))
        return before.total() > 1 and _length(before - after) > 2 * _length(after - before)
    return _size(new, is_count) < _size(old, is_count)


def has_collapsed(old: Value, new: Value, is_count: bool = False) -> bool:
    """Returns whether the value has shrunk to half or less."""
    if has_fields(old) and has_fields(new):
        has_lost_a_field = any(lost and 2 * lost >= filled for lost, filled in _lost_cells(old, new))
        return has_lost_a_field or 2 * _size(new, False) <= _size(old, False)
    is_halved = is_empty(new) or is_placeholder(new) or 2 * _size(new, is_count) <= _size(old, is_count)
    return is_halved and has_shrunk(old, new, is_count)


def _columns(value: Value) -> Iterator[list[Scalar]]:
    return ([row.get(name) for row in rows_of(value).values()] for name in field_names(value))


def _lost_cells(old: Value, new: Value) -> Iterator[tuple[int, int]]:
    """Yields for each field how many cells have gone blank, and how many were filled, in the rows that have stayed."""
    before, after = rows_of(old), rows_of(new)
    for name in field_names(old):
        filled = [key for key, row in before.items() if key in after and not _is_blank(row.get(name))]
        yield sum(_is_blank(after[key].get(name)) for key in filled), len(filled)


def _is_blank(cell: Scalar) -> bool:
    return is_empty(cell) or is_placeholder(cell)


def _size(value: Value, is_count: bool) -> float:
    """A number other than a count has no size: a lower price is no loss."""
    if isinstance(value, str | list | dict):
        return len(value)
    return value if is_count and value else 1


def _length(texts: Counter[str]) -> int:
    return sum(len(text) * count for text, count in texts.items())
