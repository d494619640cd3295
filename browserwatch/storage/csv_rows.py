"""Formats history as CSV rows, escaped so that a spreadsheet never runs page text as a formula."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from browserwatch.model.state import HistoryEntry
from browserwatch.model.values import LINK, entries, show, with_columns

_COLUMNS = ("time", "monitor", "value_name", "key", "value", "status")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
# Excel breaks a longer cell into new rows, whose start a page could then choose.
_MAX_CELL = 32_000


def header(label_names: Sequence[str]) -> list[str]:
    return [*_COLUMNS, *label_names]


def rows(entry: HistoryEntry, label_cells: Sequence[str]) -> Iterator[list[str]]:
    """Yields a row for each value, or for each key of a value with rows. A failure yields one row with no value.

    A row with fields yields its link under the value's name, and each field under a name such as `products.price`.
    """
    time = f"{datetime.fromtimestamp(entry.first_seen, UTC):%Y-%m-%dT%H:%M:%SZ}"
    for cells in _cells(entry):
        yield [time, _escape_cell(entry.monitor), *cells, entry.status, *map(_escape_cell, label_cells)]


def _cells(entry: HistoryEntry) -> Iterator[tuple[str, str, str]]:
    if entry.failure:
        yield "", "", ""
    for name, value in with_columns(entry.values).items():
        for key, one in (entries(value) or {"": None}).items():
            one = one.get(LINK) if isinstance(one, dict) else one
            cell = "" if one is None else show(one)
            yield _escape_cell(name), _escape_cell(key), cell if isinstance(one, int | float) else _escape_cell(cell)


def _escape_cell(text: str) -> str:
    if len(text.encode("utf-16-le")) > 2 * _MAX_CELL:
        text = text.encode("utf-16-le")[: 2 * _MAX_CELL].decode("utf-16-le", "ignore") + "… (cut)"
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
