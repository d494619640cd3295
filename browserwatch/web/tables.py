"""Lays a value's rows out as a table for the pages."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from browserwatch.model.links import web_link
from browserwatch.model.text import one_line
from browserwatch.model.units import Units
from browserwatch.model.values import LINK, Scalar, Value, field_name, field_names, rows_of
from browserwatch.web.formatting import format_brief

_MAX_CELL_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class TableRow:
    """One row as it is shown. `link` is an http or https address, or None."""

    key: str
    link: str | None
    cells: list[str]


@dataclass(frozen=True, slots=True)
class Table:
    """The first rows of a value with fields, out of `total`."""

    fields: list[str]
    # Whether each field holds numbers.
    is_numeric: list[bool]
    rows: list[TableRow]
    total: int


def table_of(value: Value, name: str, limit: int, units: Mapping[str, Units]) -> Table:
    """Returns up to `limit` rows in the page's order. `units` is by the fields' full names."""
    everything, fields = rows_of(value), field_names(value)
    shown = dict(islice(everything.items(), limit))

    def text(key: str, field: str, cell: Scalar) -> str:
        if cell is None or isinstance(cell, str):
            return one_line(cell or "", _MAX_CELL_CHARACTERS)
        return format_brief(cell, unit=units.get(field_name(name, field), {}).get(key, ""))

    rows = [
        TableRow(
            one_line(key, _MAX_CELL_CHARACTERS),
            web_link(row.get(LINK)),
            [text(key, one, row.get(one)) for one in fields],
        )
        for key, row in shown.items()
    ]
    is_numeric = [any(type(row.get(field)) in (int, float) for row in shown.values()) for field in fields]
    return Table(fields, is_numeric, rows, len(everything))
