"""The `diff` command, which shows what changed between two readings."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Annotated

import typer

from browserwatch.cli import common
from browserwatch.cli.common import DEFAULT_CONFIG, ConfigOption, DataOption, JsonOption, NameArgument
from browserwatch.model.errors import UserError

if TYPE_CHECKING:
    from browserwatch.model.diffs import Line
    from browserwatch.model.state import HistoryEntry
    from browserwatch.storage.database import Database

_SIGNS = {"same": "  ", "removed": "- ", "added": "+ ", "gap": "  "}
_COLOURS = {"removed": "red", "added": "green"}


def diff(
    name: NameArgument,
    start: Annotated[str | None, typer.Argument(metavar="[FROM]", show_default="the reading before TO")] = None,
    end: Annotated[str | None, typer.Argument(metavar="[TO]", show_default="the latest reading")] = None,
    as_json: JsonOption = False,
    config: ConfigOption = DEFAULT_CONFIG,
    data: DataOption = None,
) -> None:
    """Show what changed between two readings.

    FROM and TO are ids from `history`, times (2030-01-31) or durations ago (7d).

    Example: browserwatch diff appointments 7d
    """
    from browserwatch.cli import display
    from browserwatch.model import diffs
    from browserwatch.model.values import same

    loaded = common.load_config(config, only=[name])
    zone = loaded.settings.timezone

    async def fetch() -> tuple[HistoryEntry | None, HistoryEntry | None]:
        async with common.open_database(loaded, config, data, create=False) as database:
            monitor = common.select_one(name, await common.select_stored([name], loaded, database))
            new = await _reading(database, monitor, end, zone)
            return (new and await _reading(database, monitor, start, zone, before=None if start else new.id)), new

    old, new = common.run(fetch())
    if old is None or new is None:
        common.err.print(
            f"{name} has {'only one reading' if new else 'no reading yet'}, so there is nothing to compare."
        )
        return
    pairs = {value: (old.values.get(value), new.values.get(value)) for value in new.values | old.values}
    changes = {value: pair for value, pair in pairs.items() if not same(*pair)}
    if as_json:
        for value, (before, after) in changes.items():
            lines = [{"kind": line.kind, "text": line.text} for line in diffs.diff(before, after)]
            about = {"monitor": new.monitor, "from": old.id, "to": new.id, "value": value}
            print(json.dumps(about | {"old": before, "new": after, "lines": lines}))
        return
    for sign, entry in (("---", old), ("+++", new)):
        when = f"{display.local_time(entry.first_seen, zone)} {zone}"
        _print(typer.style(f"{sign} {entry.monitor} {entry.id}, {when} ({entry.status})", bold=True))
    for value, (before, after) in changes.items():
        _print("\n".join([typer.style(f"@@ {value}", fg="cyan"), *map(_coloured, diffs.diff(before, after))]))


async def _reading(
    database: Database, monitor: str, which: str | None, zone: str, before: int | None = None
) -> HistoryEntry | None:
    """Returns the reading that an id or a time names, or the latest one."""
    from browserwatch.storage import history

    if which and which.isdecimal() and len(which) < 18:
        found = await database.read(
            history.list_entries, monitor, after=int(which) - 1, before=int(which) + 1, failures=False
        )
        if not found:
            raise UserError(f"{monitor} has no reading {which}. See `browserwatch history {monitor}` for its ids.")
        return found[0]
    until = common.parse_time(which, zone) if which else None
    latest = await database.read(
        history.list_entries, monitor, before=before, until=until, failures=False, newest_first=True, limit=1
    )
    if not latest and until:
        latest = await database.read(
            history.list_entries, monitor, failures=False, limit=1
        )  # it was not watched that early
    return latest[0] if latest else None


def _coloured(line: Line) -> str:
    if line.kind == "gap":
        return typer.style("  …", dim=True)
    if not (colour := _COLOURS.get(line.kind)):
        return _SIGNS[line.kind] + line.text
    parts = [(_SIGNS[line.kind], False), *line.parts]
    return "".join(typer.style(text, fg=colour, reverse=changed) for text, changed in parts)


def _print(text: str) -> None:
    typer.echo(text, color=common.out.is_terminal and not common.out.no_color)
