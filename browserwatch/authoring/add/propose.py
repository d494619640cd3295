"""Proposes a monitor for an address, and perhaps a text that it shows, and tries it on a second rendering."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from browserwatch.authoring.add.candidates import Candidate, SearchTerm
from browserwatch.authoring.add.find_in_json import in_json, likeliest
from browserwatch.authoring.add.lists import ListSurvey
from browserwatch.authoring.add.locate import SearchResult, locate
from browserwatch.authoring.page_loader import PageLoader
from browserwatch.authoring.units import unit_to_write
from browserwatch.model.errors import MISSES, Failure, UserError
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.text import one_line
from browserwatch.model.urls import origin
from browserwatch.model.values import Values, same_values, show

# A monitor's keys, as they would be written.
MonitorKeys = dict[str, Any]

_WHOLE_TEXT: MonitorKeys = {"text": {"source": "text"}}
_MAX_KEYS_TRIED = 3
_MOVES_NOTE = "It read {first} and then {second}, so it moves by itself. Consider an `alert` such as `moves_by`."
_POSITION_NOTE = "Nothing names this value, so it is found by its position."


@dataclass(frozen=True, slots=True)
class Proposal:
    """A monitor that is known to work, with notes for the user."""

    entry: MonitorKeys
    # What the second rendering read.
    values: Values
    notes: list[str] = field(default_factory=list)
    # A monitor that reads the same from the page's own JSON call.
    without_browser: MonitorKeys | None = None
    # A monitor for the whole list that the value is in an item of.
    whole_list: MonitorKeys | None = None


@dataclass(frozen=True)
class Proposer:
    """Call `search`, then `for_candidate` with one of its candidates, or `for_page` if there was no term."""

    loader: PageLoader
    # The keys that every entry starts with, `url` among them.
    start: MonitorKeys
    # Lays an entry over the file's `defaults`. Raises UserError if that gives no valid monitor.
    build: Callable[[MonitorKeys], Monitor]

    async def search(self, terms: list[SearchTerm]) -> SearchResult | Failure:
        return await locate(self.loader, self.build(self._entry(_WHOLE_TEXT)), terms)

    async def for_candidate(self, result: SearchResult, candidate: Candidate) -> Proposal | Failure:
        """Tries all its locators on a new rendering, where names that differ on each visit fail, and takes the best."""
        entries = [self._entry({candidate.name(locator): _short(locator.keys)}) for locator in candidate.locators]
        if isinstance(readings := await self._read(entries), Failure):
            return readings
        working = [tried for tried in zip(candidate.locators, entries, readings, strict=True) if not tried[2].failure]
        if not working:
            assert readings[0].failure
            return self.loader.secrets.mask_failure(readings[0].failure)
        steady = (tried for tried in working if candidate.value in tried[2].values.values())
        locator, entry, reading = next(steady, working[0])
        name = candidate.name(locator)
        notes = [_POSITION_NOTE] if locator.counts_siblings else []
        if (second := reading.values[name]) != candidate.value:
            notes.append(
                _MOVES_NOTE.format(first=one_line(show(candidate.value), 40), second=one_line(show(second), 40))
            )
        proposal = Proposal(_with_units(entry, reading.values), reading.values, notes)
        if not result.is_page:
            return await self._without_browser(proposal)
        return replace(proposal, without_browser=await self._from_data_call(result, candidate, name))

    async def for_page(self, result: SearchResult) -> Proposal | Failure:
        """Proposes the page's product data if it has any, or else its whole text."""
        facts = {fact: {"product": fact} for fact, found in result.product.items() if not isinstance(found, Failure)}
        notes = [
            f"The product data gives no single {fact}. To track the one that the page shows, use --find."
            for fact in result.product
            if fact not in facts
        ]
        entry = self._entry(facts or _WHOLE_TEXT)
        if not facts and self.build(self._entry(None)).values == self.build(entry).values:
            entry = self._entry(None)
        if isinstance(readings := await self._read([entry]), Failure):
            return readings
        if failure := readings[0].failure:
            return self.loader.secrets.mask_failure(failure)
        if not facts and not same_values(readings[0].values, result.reading.values):
            notes.append("Its text moves by itself. `browserwatch noise` finds the rules that silence that.")
        proposal = Proposal(_with_units(entry, readings[0].values), readings[0].values, notes)
        return proposal if result.is_page else await self._without_browser(proposal)

    async def for_list(self, listing: ListSurvey, most_pages: int) -> Proposal | Failure:
        """Proposes a whole list, having read up to that many of its pages, or its first page if the others fail."""
        notes = []
        if listing.next:
            tried = await self._first_that_reads(listing, {"pages": {"next": listing.next, "max": most_pages}})
            if isinstance(tried, Failure):
                notes = [f"Only its first page is read, as the others failed ({tried.reason}): {tried.message}"]
            elif (pages := tried[1].recording.pages if tried[1].recording else 1) == most_pages:
                return Proposal(tried[0], tried[1].values, [f"It stops at {pages} pages. Raise `max` to read more."])
            elif pages > 1:
                return Proposal(tried[0] | {"pages": {"next": listing.next}}, tried[1].values)
        tried = await self._first_that_reads(listing, {})
        return tried if isinstance(tried, Failure) else Proposal(tried[0], tried[1].values, notes)

    async def _first_that_reads(self, listing: ListSurvey, keys: MonitorKeys) -> tuple[MonitorKeys, Reading] | Failure:
        """Tries the best keys for the rows, and then the best with every field as text."""
        failure = Failure("ambiguous", "Nothing in the list's rows tells them apart. Write `rows` and `key` yourself.")
        for value in (*islice(listing.values(), _MAX_KEYS_TRIED), *islice(listing.values(with_numbers=False), 1)):
            entry = self.start | keys | {"values": {"items": value}}
            # A secret that the page shows may have got into a selector.
            if self.loader.secrets.mask_page_text(written := str([keys, value])) != written:
                continue
            try:
                readings = await self._read([entry])
            except UserError:
                continue  # a heading on the page gave a field no valid name
            if isinstance(readings, Failure):
                return readings
            if readings[0].failure is None:
                return entry, readings[0]
            if (failure := self.loader.secrets.mask_failure(readings[0].failure)).reason not in MISSES:
                break
        return failure

    def _entry(self, values: MonitorKeys | None) -> MonitorKeys:
        return self.start | ({"values": values} if values else {})

    async def _read(self, entries: list[MonitorKeys]) -> list[Reading] | Failure:
        monitors = [self.build(entry).model_copy(update={"name": str(index)}) for index, entry in enumerate(entries)]
        readings = await self.loader.read(monitors)
        return self.loader.secrets.mask_failure(readings) if isinstance(readings, Failure) else readings

    async def _fetched(self, entry: MonitorKeys) -> Values | None:
        try:
            readings = await self._read([entry])
        except UserError:
            return None  # `defaults` has a key that needs a browser
        return None if isinstance(readings, Failure) or readings[0].failure else readings[0].values

    async def _without_browser(self, proposal: Proposal) -> Proposal:
        """Switches a document's monitor to `engine: http`, if that reads the same."""
        entry = self.start | {"engine": "http"} | {key: one for key, one in proposal.entry.items() if key == "values"}
        return replace(proposal, entry=entry) if await self._fetched(entry) == proposal.values else proposal

    async def _from_data_call(self, result: SearchResult, candidate: Candidate, name: str) -> MonitorKeys | None:
        """Returns a monitor that reads the same value from one of the page's JSON requests, if there is one."""
        # An address with a token in it won't last, and must not be shown.
        calls = [url for url in result.calls if self.loader.secrets.mask(url) == url]
        # `headers` and the like in `defaults` would go to whatever site the page names, and not only to its own.
        own = self.build(self._entry(_WHOLE_TEXT))
        if own.own_headers or own.cookies:
            calls = [url for url in calls if origin(url) == origin(own.url)]
        entries = [self.start | {"url": url, "engine": "http"} for url in calls]
        bodies = await asyncio.gather(*(self._fetched(entry | {"values": _WHOLE_TEXT}) for entry in entries))
        term = SearchTerm(show(candidate.value), "text" if isinstance(candidate.value, str) else "number", ".")
        found = [
            (entry, one)
            for entry, body in zip(entries, bodies, strict=True)
            for one in (in_json(str(body["text"]), term) if body else None) or ()
        ]
        if (source := likeliest([one for _, one in found], candidate)) is None:
            return None
        entry = next(entry for entry, one in found if one is source) | {"values": {name: source.locators[0].keys}}
        return entry if await self._fetched(entry) == {name: candidate.value} else None


def _with_units(entry: MonitorKeys, values: Values) -> MonitorKeys:
    """Writes down the unit that each number was read in, so that the file says what its thresholds mean."""
    units = {name: {"unit": unit} for name, value in values.items() if (unit := unit_to_write(value))}
    if not units:
        return entry
    return entry | {
        "values": {name: keys | units[name] if name in units else keys for name, keys in entry["values"].items()}
    }


def _short(keys: MonitorKeys) -> MonitorKeys | str:
    return str(keys["select"]) if keys.keys() == {"select"} else keys
