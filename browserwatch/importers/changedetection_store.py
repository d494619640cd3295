"""Reads a changedetection.io data folder, or its backup ZIP without unpacking it."""

import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from browserwatch.config.csv_files import decode
from browserwatch.importers.files import parse_json, read_limited
from browserwatch.model.errors import UserError

# The newer first, since an upgraded folder keeps the older file, which goes stale.
SETTINGS_FILES = ("changedetection.json", "url-watches.json")
MAX_TOTAL_BYTES = 500_000_000


class UnreadableFile(UserError):
    """One file of the data folder can't be read."""


class DataFolder:
    """The files of a data folder, by their names relative to its settings file."""

    def __init__(self, origin: Path, names: Iterable[str], open_file: Callable[[str], IO[bytes]]) -> None:
        self.origin, self._open, self._bytes_read = origin, open_file, 0
        by_depth = sorted(names, key=lambda name: (name.count("/"), name))
        settings = [name for name in by_depth if name.rpartition("/")[2] in SETTINGS_FILES]
        if not settings:
            is_spreadsheet = any(name.endswith(("[Content_Types].xml", "content.xml")) for name in by_depth)
            raise UserError(
                f"{origin} is a spreadsheet's own format. Save it as “CSV UTF-8”, and import that."
                if is_spreadsheet
                else f"{origin} holds no {' or '.join(SETTINGS_FILES)}. Name changedetection.io's backup or data "
                "folder, or one file from another tool."
            )
        self.settings_file = settings[0].rpartition("/")[2]
        self._root = settings[0].removesuffix(self.settings_file)
        self._names = dict.fromkeys(name.removeprefix(self._root) for name in by_depth if name.startswith(self._root))

    def folders_with(self, file: str) -> list[str]:
        return [folder for folder, _, rest in (name.partition("/") for name in self._names) if rest == file]

    def text(self, name: str) -> str:
        """Returns a file's text, or an empty string if there is no such file."""
        if name not in self._names:
            return ""
        try:
            with self._open(self._root + name) as file:
                content = read_limited(file, f"{self.origin}/{name}")
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            why = getattr(error, "strerror", None) or "it is damaged or encrypted"
            raise UnreadableFile(f"{self.origin}/{name} can't be read: {why}. Make a new backup.") from None
        self._bytes_read += len(content)
        if self._bytes_read > MAX_TOTAL_BYTES:
            raise UserError(f"{self.origin} has over {MAX_TOTAL_BYTES // 10**6} MB of settings. Split it.")
        try:
            return decode(content, f"{self.origin}/{name}")
        except UserError as error:
            raise UnreadableFile(str(error)) from None

    def json(self, name: str) -> dict[str, Any]:
        if name not in self._names:
            return {}
        text = self.text(name)
        try:
            parsed = parse_json(text, f"{self.origin}/{name}")
        except UserError as error:
            raise UnreadableFile(str(error)) from None
        if not isinstance(parsed, dict):
            raise UnreadableFile(f"{self.origin}/{name} doesn't hold a JSON object. Make a new backup.")
        return parsed


def in_folder(folder: Path, settings_file: Path | None = None) -> DataFolder:
    """Opens a folder. If `settings_file` is given, the settings are read from it, whatever its name."""
    patterns = ("*.json", "*.txt", "*/*.json", "*/headers.txt")
    files = {str(file.relative_to(folder)): file for pattern in patterns for file in folder.glob(pattern)}
    if settings_file:
        files[SETTINGS_FILES[0]] = settings_file
    return DataFolder(
        folder, [name for name, file in files.items() if file.is_file()], lambda name: files[name].open("rb")
    )


@contextmanager
def in_zip(path: Path) -> Iterator[DataFolder]:
    """Opens a backup."""
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise UserError(f"{path} is a damaged or unfinished ZIP. Download the backup again.") from None

    def open_member(name: str) -> IO[bytes]:
        # With other methods the library can't limit how much one read unpacks.
        if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UserError(f"{path} is packed in an unusual way. Unpack it, and import the folder.")
        return archive.open(name)

    with archive:
        yield DataFolder(path, archive.namelist(), open_member)
