"""A monitor's stored history, for someone who has been allowed the monitor."""

import asyncio
import csv
import io
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from browserwatch.actions import overview_queries
from browserwatch.model import diffs
from browserwatch.model.alerts import Alert
from browserwatch.model.monitor import Monitor
from browserwatch.model.state import HistoryEntry
from browserwatch.model.users import RequestError
from browserwatch.model.values import Value, same, show
from browserwatch.notify.wording import news
from browserwatch.service.service import Service
from browserwatch.storage import csv_rows, history, pictures
from browserwatch.storage.database import Connection

MAX_ID = 2**62
MAX_DIFF_LINES = 5_000
FEED_ENTRIES = 30
# Snapshots can be megabytes each, so they are fetched a few at a time, and a page ends early once it is heavy.
_STEP, _PAGE_CHARACTERS = 25, 10_000_000
_MAX_HEADLINES = 5
_CHOICES = 200


@dataclass(frozen=True, slots=True)
class Snapshot:
    entry: HistoryEntry
    has_picture: bool


@dataclass(frozen=True, slots=True)
class Change:
    value: str
    summary: str
    old: Value
    new: Value
    lines: list[diffs.Line]
    cut: bool


@dataclass(frozen=True, slots=True)
class Comparison:
    old: Snapshot | None
    new: Snapshot
    changes: list[Change]


class Snapshots:
    def __init__(self, service: Service) -> None:
        self._service, self._read = service, service.database.read

    async def page(self, monitor: Monitor, before: int | None, count: int) -> tuple[list[Snapshot], bool]:
        """Newest first, and whether there are more."""
        found, weight = list[HistoryEntry](), 0
        while True:
            wanted = min(_STEP, count - len(found))
            step = await self._read(history.page, monitor.name, before=before, newest_first=True, limit=wanted + 1)
            found += step[:wanted]
            weight += sum(len(show(value)) for entry in step for value in entry.values.values())
            if len(step) <= wanted or len(found) == count or weight > _PAGE_CHARACTERS:
                return await self._with_pictures(monitor, found), len(step) > wanted
            before = found[-1].id

    async def timeline(
        self, monitor: Monitor, before: int | None, count: int
    ) -> tuple[list[tuple[Snapshot, list[str]]], bool]:
        """A page, with the news in each snapshot."""
        page, more = await self.page(monitor, before, count)
        readings = [one.entry for one in page if not one.entry.failure]
        if readings and more:
            readings += await self._read(overview_queries.readings_up_to, monitor.name, page[-1].entry.id - 1, 1)

        def tell() -> dict[int, list[str]]:
            return {new.id: _headlines(old, new) for new, old in pairwise(readings)}

        told = await asyncio.to_thread(tell)
        return [(one, told.get(one.entry.id, [])) for one in page], more

    async def one(self, monitor: Monitor, entry_id: int) -> Snapshot:
        found = await self._read(history.page, monitor.name, after=entry_id - 1, before=entry_id + 1)
        if not found:
            raise RequestError("not_found", "This monitor has no such snapshot. It may have expired.")
        return (await self._with_pictures(monitor, found))[0]

    async def latest_reading(self, monitor: Monitor, up_to: int = MAX_ID) -> Snapshot | None:
        found = await self._read(overview_queries.readings_up_to, monitor.name, up_to, 1)
        return next(iter(await self._with_pictures(monitor, found)), None)

    async def picture(self, monitor: Monitor, entry_id: int) -> bytes:
        if not (jpeg := await self._read(pictures.picture, monitor.name, entry_id)):
            raise RequestError("not_found", "No picture is stored for this snapshot.")
        return jpeg

    async def compare(self, monitor: Monitor, old_id: int | None, new_id: int | None) -> Comparison:
        """By default the latest reading, and the one before whichever that is."""
        new = await (self.one(monitor, new_id) if new_id else self.latest_reading(monitor))
        if new is None:
            raise RequestError("not_found", "This monitor has no reading yet, so there is nothing to compare.")
        old = await (self.one(monitor, old_id) if old_id else self.latest_reading(monitor, new.entry.id - 1))
        if new.entry.failure or (old and old.entry.failure):
            raise RequestError("conflict", "A failed check has no values to compare. Choose two readings.")
        return Comparison(old, new, await asyncio.to_thread(_changes, old.entry, new.entry) if old else [])

    async def choices(self, monitor: Monitor, compared: Comparison) -> list[overview_queries.Moment]:
        """Other readings to compare: the latest, and those that lead up to each of the two."""
        ends = {MAX_ID, *(one.entry.id for one in (compared.old, compared.new) if one)}
        found = {one for end in ends for one in await self._read(overview_queries.moments, monitor.name, end, _CHOICES)}
        return sorted(found, reverse=True)

    async def latest_changes(self, monitors: Mapping[str, Monitor]) -> list[tuple[HistoryEntry, list[str]]]:
        def told(db: Connection, name: str, entry_id: int) -> list[tuple[HistoryEntry, list[str]]]:
            found = overview_queries.readings_up_to(db, name, entry_id, 2)
            return [(found[0], _headlines(found[1], found[0]) if found[1:] else [])] if found else []

        latest = await self._read(overview_queries.latest_changes, monitors, FEED_ENTRIES)
        return [one for entry_id, name in latest for one in await self._read(told, name, entry_id)]

    async def as_csv(self, monitor: Monitor) -> AsyncIterator[str]:
        """Oldest first."""
        labels = dict(sorted(monitor.labels.items()))
        cells = [self._service.config.secrets_for(monitor).mask_page_text(value) for value in labels.values()]
        yield _csv([csv_rows.header(list(labels))])
        after = 0
        while page := await self._read(history.page, monitor.name, after=after, limit=_STEP):
            yield _csv([row for entry in page for row in csv_rows.rows(entry, cells)])
            after = page[-1].id

    async def _with_pictures(self, monitor: Monitor, found: list[HistoryEntry]) -> list[Snapshot]:
        pictured = await self._read(overview_queries.pictured, monitor.name, [entry.id for entry in found])
        return [Snapshot(entry, entry.id in pictured) for entry in found]


def _csv(rows: list[list[str]]) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def _differing(old: HistoryEntry, new: HistoryEntry) -> list[Alert]:
    pairs = {name: (old.values.get(name), new.values.get(name)) for name in new.values | old.values}
    return [Alert("change", name, (), *pair) for name, pair in pairs.items() if not same(*pair)]


def _headlines(old: HistoryEntry, new: HistoryEntry) -> list[str]:
    return [news(alert, new.first_seen) for alert in _differing(old, new)[:_MAX_HEADLINES]]


def _changes(old: HistoryEntry, new: HistoryEntry) -> list[Change]:
    changes = []
    for alert in _differing(old, new):
        lines, summary = diffs.diff(alert.old, alert.new), news(alert, new.first_seen)
        cut = len(lines) > MAX_DIFF_LINES
        changes.append(Change(str(alert.value), summary, alert.old, alert.new, lines[:MAX_DIFF_LINES], cut))
    return changes
