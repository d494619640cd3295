"""Recognises values that a half-drawn page would give: empty ones, placeholders, and ones that have lost a part."""

import re
from collections import Counter

from browserwatch.model.values import Value, lines

_WAITING = re.compile(r"(?:[^\s\d]{1,25} ){0,3}[^\s\d]{0,25}(?:…|\.\.\.)|loading|please wait", re.IGNORECASE)
_BLANK = re.compile(r"[-–—?.\s]{1,5}|n/a|nan|null|undefined", re.IGNORECASE)


def is_empty(value: Value) -> bool:
    """Returns whether the value is 0, false, null, or has no items."""
    return not value


def says_loading(value: Value) -> bool:
    """Returns whether the whole value is a few words such as "Loading…"."""
    return isinstance(value, str) and bool(_WAITING.fullmatch(value))


def is_placeholder(value: Value) -> bool:
    """Returns whether the whole value is what a page shows until it has something to show."""
    return says_loading(value) or (isinstance(value, str) and bool(_BLANK.fullmatch(value)))


def has_shrunk(old: Value, new: Value, is_count: bool = False) -> bool:
    """Returns whether something has gone from the value, with little or nothing in its place."""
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
    is_halved = is_empty(new) or is_placeholder(new) or 2 * _size(new, is_count) <= _size(old, is_count)
    return is_halved and has_shrunk(old, new, is_count)


def _size(value: Value, is_count: bool) -> float:
    """A number other than a count has no size: a lower price is no loss."""
    if isinstance(value, str | list | dict):
        return len(value)
    return value if is_count and value else 1


def _length(texts: Counter[str]) -> int:
    return sum(len(text) * count for text, count in texts.items())
