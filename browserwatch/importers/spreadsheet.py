"""Imports a CSV file as a spreadsheet saves it, with a header row that has a `url` column."""

import re
from itertools import zip_longest

from browserwatch.config import csv_files
from browserwatch.importers.drafts import MonitorDraft, ParsedFile, Unsupported, duration
from browserwatch.importers.fields import keyword
from browserwatch.importers.url_list import address
from browserwatch.model.durations import parse_duration
from browserwatch.model.errors import UserError

_COLUMNS = {
    "url": ("url", "urls", "uri", "link", "address", "web address", "website", "page url"),
    "name": ("name", "title", "monitor"),
    "selector": ("selector", "select", "css", "css selector", "xpath"),
    "type": ("type",),
    "every": ("every", "interval", "frequency"),
}
_NAMED_INTERVALS = {"hourly": "1h", "daily": "1d", "weekly": "7d"}


def read(text: str, file: str) -> ParsedFile | None:
    """Returns a draft for each row, or None if there is no header."""
    if not (found := csv_files.find_header(text, _count_known)):
        return None
    header_line, separator, headings = found
    columns = _columns(headings, f"{file}:{header_line}")
    source, unused = ParsedFile("a spreadsheet", []), dict[str, None]()
    for line, cells in csv_files.rows(text, separator, file):
        if line < header_line and not cells[0].lower().startswith("sep="):
            source.notes.append(f"Line {line} was left out: it is above the header.")
        if line <= header_line or cells == headings:
            continue
        source.drafts.append(draft := MonitorDraft(f"line {line}"))
        with draft.required():
            if any(cells[len(headings) :]):
                raise Unsupported(f"it has more cells than the header. Put quotes around a cell with {separator!r}.")
            row = dict(zip_longest(range(len(headings)), cells[: len(headings)], fillvalue=""))
            _fill(draft, {key: row.pop(index) for key, index in columns.items()})
            unused |= dict.fromkeys(headings[int(index)] or str(int(index) + 1) for index, cell in row.items() if cell)
    source.notes += [f"The column `{name}` was left out: only {', '.join(_COLUMNS)} are read." for name in unused]
    return source


def _count_known(cells: list[str]) -> int:
    """Returns how many of the cells are known headings, or 0 if `url` is not among them."""
    known = [key for key in map(_key, cells) if key]
    return len(known) if "url" in known else 0


def _key(heading: str) -> str | None:
    plain = " ".join(re.sub(r"[_:*-]", " ", heading).lower().split())
    return next((key for key, names in _COLUMNS.items() if plain in names), None)


def _columns(headings: list[str], where: str) -> dict[str, int]:
    """Returns each key's column. A heading that is the key itself wins over a synonym."""
    columns: dict[str, int] = {}
    for index, heading in sorted(enumerate(headings), key=lambda column: column[1].lower() not in _COLUMNS):
        if key := _key(heading):
            if key in columns and headings[columns[key]].lower() == heading.lower():
                raise UserError(f"{where}: There are two columns named `{heading}`. Remove or rename one.")
            columns.setdefault(key, index)
    return columns


def _fill(draft: MonitorDraft, row: dict[str, str]) -> None:
    if not row["url"]:
        raise Unsupported("its `url` is empty.")
    draft.name = row.get("name", "")
    draft.keys = {"url": address(draft, row["url"]), "title": draft.name}
    if typed := row.get("every"):
        with draft.optional("`every`"):
            draft.keys["every"] = _interval(draft, typed)
    value = {"select": row.get("selector"), "type": keyword(row.get("type", ""))}
    if value := {key: given for key, given in value.items() if given}:
        draft.keys["values"] = {"value": value}


def _interval(draft: MonitorDraft, typed: str) -> str:
    # A spreadsheet writes a length of time as 0:15:00.
    typed = re.sub(r"^(\d+):(\d\d):(\d\d)$", r"\1h\2m\3s", _NAMED_INTERVALS.get(keyword(typed), typed))
    try:
        seconds = parse_duration(typed)
    except ValueError as error:
        raise Unsupported(str(error)) from None
    if not re.search("[a-zA-Z]", typed):
        draft.notes.append(f"`every` is a bare {typed}, which means seconds. For minutes, write {typed}m.")
    return duration(seconds)
