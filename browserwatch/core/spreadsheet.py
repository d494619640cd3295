"""History as rows for a spreadsheet, in which page text is never a formula."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from browserwatch.core.state import Entry
from browserwatch.core.values import entries, show

_COLUMNS = ("time", "monitor", "value_name", "key", "value", "status")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
# Excel breaks a longer cell into new rows, whose start a page could then choose.
_LONGEST_CELL = 32_000


def header(label_names: Sequence[str]) -> list[str]:
    return [*_COLUMNS, *label_names]


def rows(entry: Entry, label_cells: Sequence[str]) -> Iterator[list[str]]:
    """One for each value, or for each key of its rows. A failure has one, with no value."""
    time = f"{datetime.fromtimestamp(entry.first_seen, UTC):%Y-%m-%dT%H:%M:%SZ}"
    for cells in _cells(entry):
        yield [time, _inert(entry.monitor), *cells, entry.status, *map(_inert, label_cells)]


def _cells(entry: Entry) -> Iterator[tuple[str, str, str]]:
    if entry.failure:
        yield "", "", ""
    for name, value in entry.values.items():
        for key, one in (entries(value) or {"": None}).items():
            cell = "" if one is None else show(one)
            yield _inert(name), _inert(key), cell if isinstance(one, int | float) else _inert(cell)


def _inert(text: str) -> str:
    if len(text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        text = text.encode("utf-16-le")[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore") + "… (cut)"
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
