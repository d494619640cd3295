"""Takes the reading of a parent monitor, whose one value is the list of addresses that its source gives."""

import asyncio
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from time import monotonic

from browserwatch.checks import store
from browserwatch.checks.sources import sitemaps
from browserwatch.checks.sources.sitemaps import Sitemap
from browserwatch.engines.reader import Reader
from browserwatch.engines.sandbox.run import run_limited
from browserwatch.engines.walls import page_failure
from browserwatch.model import limits
from browserwatch.model.children import PAGES, linked_value, links_in
from browserwatch.model.errors import ReadError
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Plan, Reading
from browserwatch.model.state import PriorState
from browserwatch.model.text import one_line
from browserwatch.model.urls import bare
from browserwatch.storage.database import Database

_MAX_SITEMAPS, _MAX_TOTAL_BYTES = 500, 500_000_000
# Each file is a request that an ordinary user's limits don't count.
_MAX_SITEMAPS_OF_A_USER = 50
# Each file has the monitor's `timeout`, and all of an index's together have this many times that.
_TIMEOUTS_IN_ALL = 10


class SourceReader:
    """Reads sitemaps from their sites, and links from the latest values of the monitor that lists them."""

    def __init__(self, database: Database, reader: Reader) -> None:
        self._database, self._reader = database, reader
        # By monitor, the outcomes of checks that were not stored, which take the place of what was.
        self.unstored: dict[str, PriorState] = {}

    async def read(self, parent: Monitor, plan: Plan, monitors: Mapping[str, Monitor]) -> Reading:
        assert parent.for_each
        began = monotonic()
        try:
            pages = await (self._links(parent, monitors) if parent.for_each.links else self._sitemap(parent, plan))
        except ReadError as error:
            failure = replace(error.failure, message=f"{error.failure.message} Its pages are watched as before.")
            return Reading(parent.url, seconds=monotonic() - began, failure=failure)
        return Reading(parent.url, seconds=monotonic() - began, values={PAGES: pages})

    async def _links(self, parent: Monitor, monitors: Mapping[str, Monitor]) -> list[str]:
        assert parent.for_each
        try:
            page, value = linked_value(parent, monitors)
        except ValueError as error:
            raise ReadError("not_found", str(error)) from None
        prior = self.unstored.get(page.name) or (await self._database.read(store.load_prior_states, [page.name]))[0]
        if failure := prior.state.failure:
            raise ReadError(failure.reason, f"`{page.own_name}`, which lists the pages, fails: {failure.message}")
        if prior.baseline is None or value not in prior.baseline:
            raise ReadError("empty", f"`{page.own_name}.{value}` has not been read yet. Check that monitor first.")
        texts = links_in(prior.baseline[value])
        size = sum(map(len, texts))
        return await run_limited(parent, sitemaps.addresses, texts, page.url, parent.for_each.match, size=size)

    async def _sitemap(self, parent: Monitor, plan: Plan) -> list[str]:
        """Returns the pages of a sitemap, or of all that an index leads to. If any file fails, all fails.

        The files are fetched one at a time, so they take the one slot that the check holds for its host.
        """
        pages: dict[str, None] = {}
        waiting, seen = deque([parent.url]), {parent.url}
        size, characters, deadline = 0, 0, monotonic() + _TIMEOUTS_IN_ALL * parent.timeout
        most = _MAX_SITEMAPS_OF_A_USER if parent.address_policy else _MAX_SITEMAPS
        while waiting:
            found = await self._fetch(parent, waiting.popleft())
            waiting.extend(url for url in found.sitemaps if url not in seen)
            seen.update(found.sitemaps)
            size, characters = size + found.size, characters + sum(len(url) for url in found.pages if url not in pages)
            pages |= dict.fromkeys(found.pages)
            if len(seen) > most or size > _MAX_TOTAL_BYTES or (waiting and monotonic() > deadline):
                raise ReadError("too_large", "The sitemap index leads to too much. Name one of its sitemaps instead.")
            if len(pages) > limits.ROWS or characters > limits.TEXT_CHARACTERS:
                raise ReadError("too_large", "The sitemap lists too many pages to compare. Narrow them with `match`.")
        if not pages:
            matching = " in which `match` is found" if parent.for_each and parent.for_each.match else ""
            raise ReadError("empty", f"The sitemap lists no page{matching}.")
        # Known pages come first, so that a sitemap in a new order doesn't move any of them past `max`.
        known = links_in((plan.baseline or {}).get(PAGES))
        return list(dict.fromkeys([*(url for url in known if url in pages), *pages]))

    async def _fetch(self, parent: Monitor, url: str) -> Sitemap:
        from browserwatch.engines.http.client import Request, new_cookie_jar  # slow to import; see engines/reader.py

        assert parent.for_each
        request = Request(url, reads_anything=True)
        try:
            try:
                async with asyncio.timeout(parent.timeout):
                    document = await self._reader.http.client.send(parent, request, new_cookie_jar())
            except TimeoutError:
                late = f"No whole answer came in {parent.timeout:g} s. Raise `timeout` if the site is just slow."
                raise ReadError("timeout", late) from None
            if failure := page_failure(document.status, document.headers, document.summary, ()):
                raise ReadError.of(failure)
            body = document.body
            # Compressed data can stand for any size, so it is never unpacked in this process.
            size = limits.RESPONSE_BYTES if body.startswith(b"\x1f\x8b") else len(body)
            return await run_limited(parent, sitemaps.parse, body, document.url, parent.for_each.match, size=size)
        except ReadError as error:
            message = f"The sitemap {one_line(bare(url), 300)} can't be read. {error.failure.message}"
            raise ReadError.of(replace(error.failure, message=message)) from None
