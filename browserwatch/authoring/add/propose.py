"""From an address, and perhaps a text that it shows, to a monitor that is known to work."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from browserwatch.authoring.add.candidates import Candidate, Wanted
from browserwatch.authoring.add.find_in_json import in_json, likeliest
from browserwatch.authoring.add.locate import Sighting, locate
from browserwatch.authoring.visitor import Visitor
from browserwatch.model.errors import Failure, UserError
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.text import one_line
from browserwatch.model.urls import origin
from browserwatch.model.values import Values, same_values, show

# A monitor's keys, as they would be written.
MonitorKeys = dict[str, Any]

_WHOLE_TEXT: MonitorKeys = {"text": {"source": "text"}}
_MOVES = "It read {first} and then {second}, so it moves by itself. Consider an `alert` such as `moves_by`."
_COUNTS = "Nothing names this value, so it is found by its position."


@dataclass(frozen=True, slots=True)
class Proposal:
    entry: MonitorKeys
    # What the second rendering read.
    values: Values
    notes: list[str] = field(default_factory=list)
    # A monitor that reads the same from the page's own JSON call.
    without_browser: MonitorKeys | None = None


@dataclass(frozen=True)
class Proposer:
    visitor: Visitor
    # The keys that every entry starts with, `url` among them.
    start: MonitorKeys
    # Lays an entry over the file's `defaults`. Raises UserError if that gives no valid monitor.
    build: Callable[[MonitorKeys], Monitor]

    async def look(self, guesses: list[Wanted]) -> Sighting | Failure:
        return await locate(self.visitor, self.build(self._entry(_WHOLE_TEXT)), guesses)

    async def for_candidate(self, sighting: Sighting, candidate: Candidate) -> Proposal | Failure:
        """All ways to read it are tried on one new rendering, where names that differ on each visit fail."""
        entries = [self._entry({candidate.name(way): _short(way.keys)}) for way in candidate.ways]
        if isinstance(readings := await self._read(entries), Failure):
            return readings
        working = [tried for tried in zip(candidate.ways, entries, readings, strict=True) if not tried[2].failure]
        if not working:
            assert readings[0].failure
            return self.visitor.secrets.mask_failure(readings[0].failure)
        steady = (tried for tried in working if candidate.value in tried[2].values.values())
        way, entry, reading = next(steady, working[0])
        name = candidate.name(way)
        notes = [_COUNTS] if way.counts_siblings else []
        if (second := reading.values[name]) != candidate.value:
            notes.append(_MOVES.format(first=one_line(show(candidate.value), 40), second=one_line(show(second), 40)))
        proposal = Proposal(entry, reading.values, notes)
        if not sighting.is_page:
            return await self._cheapened(proposal)
        return replace(proposal, without_browser=await self._from_call(sighting, candidate, name))

    async def for_page(self, sighting: Sighting) -> Proposal | Failure:
        """Its product data if it has any, else its whole text."""
        facts = {fact: {"product": fact} for fact, found in sighting.product.items() if not isinstance(found, Failure)}
        notes = [
            f"The product data gives no single {fact}. To track the one that the page shows, use --find."
            for fact in sighting.product
            if fact not in facts
        ]
        entry = self._entry(facts or _WHOLE_TEXT)
        if not facts and self.build(self._entry(None)).values == self.build(entry).values:
            entry = self._entry(None)
        if isinstance(readings := await self._read([entry]), Failure):
            return readings
        if failure := readings[0].failure:
            return self.visitor.secrets.mask_failure(failure)
        if not facts and not same_values(readings[0].values, sighting.reading.values):
            notes.append("Its text moves by itself. `browserwatch noise` finds the rules that silence that.")
        proposal = Proposal(entry, readings[0].values, notes)
        return proposal if sighting.is_page else await self._cheapened(proposal)

    def _entry(self, values: MonitorKeys | None) -> MonitorKeys:
        return self.start | ({"values": values} if values else {})

    async def _read(self, entries: list[MonitorKeys]) -> list[Reading] | Failure:
        monitors = [self.build(entry).model_copy(update={"name": str(index)}) for index, entry in enumerate(entries)]
        readings = await self.visitor.read(monitors)
        return self.visitor.secrets.mask_failure(readings) if isinstance(readings, Failure) else readings

    async def _fetched(self, entry: MonitorKeys) -> Values | None:
        try:
            readings = await self._read([entry])
        except UserError:
            return None  # `defaults` has a key that needs a browser
        return None if isinstance(readings, Failure) or readings[0].failure else readings[0].values

    async def _cheapened(self, proposal: Proposal) -> Proposal:
        """A document needs no browser, unless the site only gives it to one."""
        entry = self.start | {"engine": "http"} | {key: one for key, one in proposal.entry.items() if key == "values"}
        return replace(proposal, entry=entry) if await self._fetched(entry) == proposal.values else proposal

    async def _from_call(self, sighting: Sighting, candidate: Candidate, name: str) -> MonitorKeys | None:
        # An address with a token in it won't last, and must not be shown.
        calls = [url for url in sighting.calls if self.visitor.secrets.mask(url) == url]
        # `headers` and the like in `defaults` would go to whatever site the page names, and not only to its own.
        own = self.build(self._entry(_WHOLE_TEXT))
        if own.own_headers or own.cookies:
            calls = [url for url in calls if origin(url) == origin(own.url)]
        entries = [self.start | {"url": url, "engine": "http"} for url in calls]
        bodies = await asyncio.gather(*(self._fetched(entry | {"values": _WHOLE_TEXT}) for entry in entries))
        wanted = Wanted(show(candidate.value), "text" if isinstance(candidate.value, str) else "number", ".")
        found = [
            (entry, one)
            for entry, body in zip(entries, bodies, strict=True)
            for one in (in_json(str(body["text"]), wanted) if body else None) or ()
        ]
        if (source := likeliest([one for _, one in found], candidate)) is None:
            return None
        entry = next(entry for entry, one in found if one is source) | {"values": {name: source.ways[0].keys}}
        return entry if await self._fetched(entry) == {name: candidate.value} else None


def _short(keys: MonitorKeys) -> MonitorKeys | str:
    return str(keys["select"]) if keys.keys() == {"select"} else keys
