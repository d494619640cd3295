"""Queries for pages that show many monitors, or much of one. Each is bounded in rows and in text."""

import heapq
import json
from collections.abc import Collection, Generator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

from peewee import JOIN, Case, Database

from browserwatch.model.state import HistoryEntry
from browserwatch.model.values import numbers
from browserwatch.storage import history
from browserwatch.storage.tables import EntryRow, MonitorRow, PictureRow

# Up to this many monitors are looked up by name. For more, a scan is quicker.
_FEW = 200
_FIRST_PAGE, _MAX_PAGE = 64, 4096

# By value name and row key: when each number was first seen, oldest first. None is a gap.
Series = dict[tuple[str, str], list[tuple[float, float | None]]]


class Standing(NamedTuple):
    failing: bool
    # When the baseline was first seen, if it was a change.
    changed_at: float | None


class Moment(NamedTuple):
    """A reading without its values."""

    id: int
    first_seen: float
    status: str


def standings(db: Database, names: Collection[str]) -> dict[str, Standing]:
    """Of those that were ever checked, and perhaps of others."""
    changed_at = Case(None, [(EntryRow.status == "changed", EntryRow.first_seen)])
    query = MonitorRow.select(MonitorRow.name, MonitorRow.checked_at, MonitorRow.succeeded_at, changed_at).join(
        EntryRow, JOIN.LEFT_OUTER, on=EntryRow.id == MonitorRow.baseline_id
    )
    if len(names) <= _FEW:
        query = query.where(MonitorRow.name.in_(list(names)))
    return {name: Standing(checked != succeeded, changed) for name, checked, succeeded, changed in db.execute(query)}


def series(
    db: Database, monitor: str, wanted: Sequence[tuple[str, str]], since: float, most: int, most_characters: int
) -> Series:
    """The latest readings, back to the one that held at `since`."""
    query = EntryRow.select(EntryRow.id, EntryRow.first_seen, EntryRow.content).where(
        EntryRow.monitor == monitor, EntryRow.status != "failed"
    )
    found: Series = {one: [] for one in wanted}
    names = {name for name, _ in wanted}
    with closing(_newest_first(db, query)) as rows:
        for _, seen, content in islice(rows, most):
            values = json.loads(content)
            measured = {name: numbers(values.get(name)) for name in names}
            for (name, key), points in found.items():
                points.append((max(seen, since), measured[name].get(key)))
            most_characters -= len(content)
            if seen <= since or most_characters < 0:
                break
    return {one: points[::-1] for one, points in found.items()}


def pictured(db: Database, monitor: str, ids: Sequence[int]) -> set[int]:
    query = PictureRow.select(PictureRow.entry_id).where(PictureRow.monitor == monitor, PictureRow.entry_id.in_(ids))
    return {entry_id for (entry_id,) in db.execute(query)}


def latest_changes(db: Database, names: Collection[str], most: int) -> list[tuple[int, str]]:
    """Entries' ids and monitors, newest first."""
    query = EntryRow.select(EntryRow.id, EntryRow.monitor).where(EntryRow.status == "changed")
    if len(names) > _FEW:
        with closing(_newest_first(db, query)) as rows:
            return list(islice((row for row in rows if row[1] in names), most))
    latest: list[tuple[int, str]] = []
    for name in names:
        floor = latest[-1][0] if len(latest) == most else 0
        newer = query.where(EntryRow.monitor == name, EntryRow.id > floor).order_by(EntryRow.id.desc()).limit(most)
        latest = heapq.nlargest(most, [*latest, *db.execute(newer)])
    return latest


def moments(db: Database, monitor: str, up_to: int, most: int) -> list[Moment]:
    query = EntryRow.select(EntryRow.id, EntryRow.first_seen, EntryRow.status).where(
        EntryRow.monitor == monitor, EntryRow.id <= up_to, EntryRow.status != "failed"
    )
    return [Moment(*row) for row in db.execute(query.order_by(EntryRow.id.desc()).limit(most))]


def readings_up_to(db: Database, monitor: str, entry_id: int, count: int) -> list[HistoryEntry]:
    """Newest first, without failures."""
    return history.page(db, monitor, before=entry_id + 1, newest_first=True, failures=False, limit=count)


def _newest_first(db: Database, query: Any) -> Generator[Any]:
    """Entries' rows that start with their ids, in growing pages, since PostgreSQL sends all that it is asked for."""
    query, size = query.order_by(EntryRow.id.desc()), _FIRST_PAGE
    page = query.limit(size)
    while True:
        count = 0
        with closing(db.execute(page)) as rows:
            for row in rows:
                count += 1
                yield row
        if count < size:
            return
        size = min(size * 4, _MAX_PAGE)
        page = query.where(EntryRow.id < row[0]).limit(size)
