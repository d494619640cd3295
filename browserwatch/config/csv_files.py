"""Reads CSV files as spreadsheets save them: with any usual separator, and perhaps a title above the header."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from browserwatch.model.errors import UserError

_SEPARATORS = ",;\t|"
_MAX_ROWS_ABOVE = 50
_MAX_BYTES = 20_000_000
# What a spreadsheet saves in place of a long number that it has rounded, or of a formula that failed.
_DAMAGED_CELL = re.compile(r"\d[.,]\d+E\+\d+|#(N/A|REF!|VALUE!|NAME\?|DIV/0!)")


def decode(content: bytes, name: str) -> str:
    """Decodes UTF-8, and normalises line endings."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise UserError(
            f"{name}:{line}: This is not UTF-8 text. Save the file as UTF-8; a spreadsheet calls that “CSV UTF-8”."
        ) from None
    if "\0" in text:
        raise UserError(f"{name} is not UTF-8 text. Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", text)


def find_header(text: str, count_known: Callable[[list[str]], int]) -> tuple[int, str, list[str]] | None:
    """Returns the line number, separator and cells of the first row in which `count_known` finds any headings.

    The right separator is the one that splits that row into the most known headings.
    """
    candidates = []
    for separator in _SEPARATORS:
        for line, cells in islice(rows(text[:100_000], separator), _MAX_ROWS_ABOVE):
            if known := count_known(cells):
                candidates.append((known, len(cells), -line, separator, cells))
    if not candidates:
        return None
    _, _, line, separator, cells = max(candidates, key=lambda candidate: candidate[:3])
    # A lone column has no separator, and its addresses may hold commas.
    return -line, separator if len(cells) > 1 else "\t", cells


def rows(text: str, separator: str, file: str | None = None) -> Iterator[tuple[int, list[str]]]:
    """Yields each row that isn't empty, with its line number.

    Without `file` it stops quietly at a malformed row, since trying a wrong separator causes those.
    """
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if file:
            advice = 'Close the quote, and write a quote inside a cell as "".'
            raise UserError(f"{file}:{line}: This row can't be read: {error}. {advice}") from None


def read_variables(path: Path, names: Sequence[str]) -> dict[int, dict[str, str]]:
    """Returns the named columns of each row, by its line number, or raises UserError."""
    text = _read(path)
    wanted = set(map(_as_variable, names))
    found = find_header(text, lambda cells: len(wanted.intersection(map(_as_variable, cells))))
    header_line, separator, headings = found or (1, "", [])
    columns = list(map(_as_variable, headings))
    for name in names:
        if (count := columns.count(_as_variable(name))) != 1:
            problem = "two columns" if count else "no column"
            raise UserError(f"{path}:{header_line}: The header has {problem} named `{name}`. It needs exactly one.")
    places = {name: columns.index(_as_variable(name)) for name in names}
    entries = {}
    for line, cells in rows(text, separator, str(path)):
        if line <= header_line or cells == headings:
            continue
        if any(cells[len(headings) :]):
            raise UserError(f"{path}:{line}: This row has more cells than the header. Quote a cell with {separator!r}.")
        entries[line] = {name: cells[place] if place < len(cells) else "" for name, place in places.items()}
        for cell in filter(_DAMAGED_CELL.fullmatch, entries[line].values()):
            raise UserError(f"{path}:{line}: The spreadsheet saved {cell} in place of a value. Type it in as text.")
    if not entries:
        raise UserError(f"{path} has no rows under its header. Add one, or remove the monitor.")
    return entries


def _read(path: Path) -> str:
    try:
        if not path.is_file():
            raise UserError(f"There is no file {path}. Give its path from the folder of the monitors' file.")
        if path.stat().st_size > _MAX_BYTES:
            raise UserError(f"{path} is over {_MAX_BYTES // 10**6} MB. Remove the columns that aren't used.")
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise UserError(f"{path} can't be read: {error.strerror}. Check its permissions.") from None


def _as_variable(heading: str) -> str:
    """Returns `product_name` for `Product Name`."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))
