"""The requests of one visit: which are open, which succeeded, and which failed."""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

from playwright.async_api import Frame, Request, Response, WebSocket

from browserwatch.engines.walls import status_name
from browserwatch.model.errors import Failure
from browserwatch.model.retry_after import with_pause
from browserwatch.model.text import one_line
from browserwatch.model.urls import bare, family, request_key, same_site

_DATA = ("xhr", "fetch", "eventsource")
_AWAITED = (*_DATA, "document", "script", "stylesheet", "image", "font")
_STREAMS = ("event-stream", "ndjson", "multipart/x-mixed-replace", "grpc")
_MAX_REMEMBERED = 500
_STALLED_SECONDS = 0.8


@dataclass(slots=True)
class TrackedRequest:
    key: str
    url: str
    kind: str
    # How many requests with the same key came before it.
    rounds: int
    # A document, script or data request to the page's own site.
    is_essential: bool
    began: float
    ended: float | None = None
    answered: bool = False
    # False for a beacon, whose answer has nothing in it.
    has_content: bool = True
    # Its answer is a kind that may never end.
    streams: bool = False


class Traffic:
    def __init__(self, main_frame: Frame, url: str, reads_frames: bool) -> None:
        self._main_frame = main_frame
        self._page_url = url
        self._reads_frames = reads_frames
        self._rounds = Counter[str]()
        self._families = set[str]()
        self._addresses = set[str]()
        self._changed = asyncio.Event()
        self.open: dict[Request, TrackedRequest] = {}
        # These and the rest, such as beacons, whose answers can still set cookies.
        self.in_flight = set[Request]()
        self.ended: list[TrackedRequest] = []
        self.document: Response | None = None
        self.document_error: str | None = None
        self.needs, self.data = set[str](), set[str]()
        self.broken: dict[str, Failure] = {}
        # When the page last asked for data, got a new kind of answer from its own site, and arrived somewhere new.
        self.data_at = self.progress_at = self.arrived_at = 0.0

    def start_over(self) -> None:
        """After a step, a request that was made before is new again."""
        self._rounds.clear()
        self._families.clear()

    async def change(self, seconds: float) -> None:
        """Returns when a request ends, or after that long."""
        self._changed.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()

    def on_request(self, request: Request) -> None:
        kind, url = request.resource_type, request.url
        if not url.startswith("http"):
            return
        self.in_flight.add(request)
        if kind not in _AWAITED:
            return
        key = request_key(request.method, url)
        is_essential = kind in (*_DATA, "document", "script") and self._is_own(request)
        self.open[request] = TrackedRequest(key, url, kind, self._rounds[key], is_essential, time.monotonic())
        self._rounds[key] += 1

    def on_response(self, response: Response) -> None:
        if (exchange := self.open.get(response.request)) is None:
            return
        exchange.answered, status, headers = True, response.status, response.headers
        exchange.has_content = status != 204 and headers.get("content-length") != "0"
        exchange.streams = any(kind in headers.get("content-type", "") for kind in _STREAMS)
        if 300 <= status < 400 and "location" in headers:
            return
        if exchange.kind == "document" and response.frame == self._main_frame:
            page_stays = status == 204 or headers.get("content-disposition", "").startswith("attachment")
            if not (page_stays and self.document):
                self._arrive(response)
        elif status >= 400:
            # A 404 or the like is often an application's way to say "none", which is news and no fault.
            if status >= 500 or status in (408, 429) or exchange.kind not in _DATA or status in (401, 403):
                failure = Failure("http_status", f"answered {status_name(status)}")
                self._note_broken(exchange, with_pause(failure, status, headers) if exchange.is_essential else failure)
        elif exchange.has_content and len(self.needs) + len(self.data) < _MAX_REMEMBERED:
            self.broken.pop(exchange.key, None)
            if exchange.is_essential:
                self.needs.add(exchange.key)
            if exchange.kind in _DATA and (exchange.is_essential or "json" in headers.get("content-type", "")):
                self.data.add(exchange.key)
                self.data_at = max(self.data_at, exchange.began)
        if exchange.kind == "eventsource":
            self.open.pop(response.request)  # the hooks hear its messages

    def on_socket(self, socket: WebSocket) -> None:
        """A page that was fed by a socket is broken without it."""
        if not same_site(socket.url, self._page_url):
            return
        exchange = TrackedRequest(request_key("GET", socket.url), socket.url, "socket", 0, True, time.monotonic())

        def heard(_: object) -> None:
            self.needs.add(exchange.key)
            self.broken.pop(exchange.key, None)

        socket.once("framereceived", heard)
        socket.once("socketerror", lambda _: self._note_broken(exchange, Failure("network", "was refused")))

    def on_finished(self, request: Request) -> None:
        self.in_flight.discard(request)
        if (exchange := self.open.pop(request, None)) is None:
            return
        exchange.ended = time.monotonic()
        self.ended.append(exchange)
        if exchange.is_essential and exchange.has_content and family(exchange.key) not in self._families:
            self._families.add(family(exchange.key))
            self.progress_at = exchange.ended
        self._changed.set()

    def on_failed(self, request: Request) -> None:
        exchange, error = self.open.get(request), request.failure or ""
        if exchange and exchange.kind == "document" and request.frame == self._main_frame:
            if "ERR_ABORTED" not in error:
                self.document_error = error
        elif exchange and exchange.key not in self.broken:
            # One that the page gave up waiting for counts too, unless the same request has succeeded.
            was_cancelled = "ERR_ABORTED" in error and (exchange.answered or exchange.key in self.needs)
            if not was_cancelled:
                self._note_broken(exchange, Failure("network", f"failed ({error.removeprefix('net::')})"))
        self.on_finished(request)

    def on_detached(self, frame: Frame) -> None:
        """Chromium reports no end for the requests of a document that is gone."""
        for request in [request for request in self.open if request.frame == frame]:
            self.on_finished(request)

    def is_stalled(self) -> bool:
        """Whether the page is only waiting for its server."""
        now = time.monotonic()
        waiting = [one for one in self.open.values() if one.is_essential and not one.answered]
        return bool(waiting) and now - max(one.began for one in self.open.values()) > _STALLED_SECONDS

    def unanswered(self) -> dict[str, Failure]:
        """The failures so far, and the requests that are still without an answer."""
        silent = (
            one for one in self.open.values() if one.is_essential and not one.answered and one.key not in self.needs
        )
        return {one.key: _named(one, Failure("timeout", "got no answer")) for one in silent} | self.broken

    def _arrive(self, response: Response) -> None:
        for request in [request for request in self.open if request != response.request]:
            self.on_finished(request)  # it belonged to the previous document
        self.document, self.document_error, self._page_url = response, None, response.url
        if (address := request_key("GET", response.url)) not in self._addresses:
            self._addresses.add(address)
            self.arrived_at = time.monotonic()

    def _note_broken(self, exchange: TrackedRequest, failure: Failure) -> None:
        if (exchange.is_essential or exchange.kind in _DATA) and len(self.broken) < _MAX_REMEMBERED:
            self.broken[exchange.key] = _named(exchange, failure)

    def _is_own(self, request: Request) -> bool:
        if same_site(request.url, self._page_url):
            return True
        if request.resource_type == "document":
            return self._reads_frames or request.frame == self._main_frame
        return self._reads_frames and same_site(request.url, request.frame.url)


def _named(exchange: TrackedRequest, failure: Failure) -> Failure:
    return replace(failure, message=f"The page's request for {one_line(bare(exchange.url), 300)} {failure.message}.")
