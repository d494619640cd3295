"""History as rows for a spreadsheet, in which page text is never a formula."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from browserwatch.model.state import HistoryEntry
from browserwatch.model.values import entries, show

_COLUMNS = ("time", "monitor", "value_name", "key", "value", "status")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
# Excel breaks a longer cell into new rows, whose start a page could then choose.
_MAX_CELL = 32_000


def header(label_names: Sequence[str]) -> list[str]:
    return [*_COLUMNS, *label_names]


def rows(entry: HistoryEntry, label_cells: Sequence[str]) -> Iterator[list[str]]:
    """One for each value, or for each key of its rows. A failure has one, with no value."""
    time = f"{datetime.fromtimestamp(entry.first_seen, UTC):%Y-%m-%dT%H:%M:%SZ}"
    for cells in _cells(entry):
        yield [time, _inert(entry.monitor), *cells, entry.status, *map(_inert, label_cells)]


def _cells(entry: HistoryEntry) -> Iterator[tuple[str, str, str]]:
    if entry.failure:
        yield "", "", ""
    for name, value in entry.values.items():
        for key, one in (entries(value) or {"": None}).items():
            cell = "" if one is None else show(one)
            yield _inert(name), _inert(key), cell if isinstance(one, int | float) else _inert(cell)


def _inert(text: str) -> str:
    if len(text.encode("utf-16-le")) > 2 * _MAX_CELL:
        text = text.encode("utf-16-le")[: 2 * _MAX_CELL].decode("utf-16-le", "ignore") + "… (cut)"
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
