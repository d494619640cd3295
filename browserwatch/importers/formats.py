"""Detects a file's format from its content, whatever its name."""

import re
from pathlib import Path

from browserwatch.config.csv_files import decode
from browserwatch.importers import changedetection, sitemon, spreadsheet, url_list, urlwatch
from browserwatch.importers.changedetection_store import in_folder, in_zip
from browserwatch.importers.drafts import ParsedFile
from browserwatch.importers.files import parse_json, read_limited
from browserwatch.model.errors import UserError

_FORMATS = (
    "sitemon's monitors.json, a job file of urlwatch or webchanges, changedetection.io's backup or data folder, "
    "a list of URLs, or a CSV file with a `url` column"
)
_JOB = re.compile(r"""(?:^[ \t-]*|[{,][ ]*)["']?(?:url|navigate|command)["']?[ ]*:\s""", re.IGNORECASE | re.MULTILINE)
_JSON_OBJECT = re.compile(r"(?:\s++|//.*+|/\*(?s:.*?)\*/)*+\{")


def read(path: Path) -> ParsedFile:
    """Reads a file, ZIP or folder with the importer for its format. Raises UserError if it has nothing to watch."""
    try:
        source = _read(path)
    except OSError as error:
        raise UserError(f"{path} can't be read: {error.strerror}. Name {_FORMATS}.") from None
    if not source.drafts:
        raise UserError(f"{path} holds nothing to watch. It should be {_FORMATS}.")
    return source


def _read(path: Path) -> ParsedFile:
    if path.is_dir():
        return changedetection.read(in_folder(path))
    with path.open("rb") as file:
        if file.peek(4).startswith(b"PK\x03\x04"):
            with in_zip(path) as store:
                return changedetection.read(store)
        text = decode(read_limited(file, str(path)), str(path))

    if _JSON_OBJECT.match(text):
        document = parse_json(text, str(path))
        if isinstance(settings := document.get("settings"), dict) and "application" in settings:
            return changedetection.read(in_folder(path.parent, path))
        if isinstance(document.get("url"), str) and "uuid" in document:
            raise UserError(f"{path} is one watch of changedetection.io's. Import the data folder that it lies in.")
        return sitemon.read(document)
    if re.search(r"(?m)^monitors:", text):
        raise UserError(f"{path} is a browserwatch file already. Use it with --config, or copy its monitors over.")
    if _JOB.search(text):
        return urlwatch.read(text, str(path))
    if table := spreadsheet.read(text, str(path)):
        return table
    listed = url_list.read(text)
    if listed.drafts and all(draft.skip_reason for draft in listed.drafts):
        raise UserError(f"{path} is in no format that can be imported. It should be {_FORMATS}.")
    return listed
