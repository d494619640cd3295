"""Turns the icons that the in-page code has marked in a text into their names in square brackets."""

import re

from browserwatch.model.text import TextWithIcons, normalise
from browserwatch.model.values import Row, Scalar, Value

_ICON = re.compile("\ufdd0[^\ufdd0\ufdd1]*\ufdd1")
_MARK = re.compile("[\ufdd0\ufdd1]")


def with_named_icons(value: Value) -> Value:
    """Returns the value without the marks. Each text that had icons remembers how it reads without them."""
    if isinstance(value, list):
        return [name_icons(item) for item in value]
    if isinstance(value, dict):
        return {key: _row(entry) if isinstance(entry, dict) else _scalar(entry) for key, entry in value.items()}
    return _scalar(value)


def name_icons(text: str) -> str:
    """Returns one text without the marks around its icons."""
    if not _MARK.search(text):
        return text
    named = TextWithIcons(normalise(_MARK.sub("", text)))
    named.without_icons = normalise(_MARK.sub("", _ICON.sub("", text)))
    return named


def _row(row: Row) -> Row:
    return {field: _scalar(entry) for field, entry in row.items()}


def _scalar(entry: Scalar) -> Scalar:
    return name_icons(entry) if isinstance(entry, str) else entry
