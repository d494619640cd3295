"""Tracks the requests that a page, its frames and its workers make in one visit, and the errors that they throw."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import Error, Frame, Request, Response, WebSocket

from browserwatch.model import limits
from browserwatch.model.recordings import Input, InputKind
from browserwatch.model.request_bodies import Submission
from browserwatch.model.request_keys import RequestKey, request_key
from browserwatch.model.text import one_line
from browserwatch.model.urls import same_site

_KINDS: dict[str, InputKind] = {
    "document": "frame",
    "script": "script",
    "stylesheet": "stylesheet",
    "xhr": "data",
    "fetch": "data",
    "eventsource": "stream",
    "image": "image",
    "font": "font",
}
_FILES = ("script", "stylesheet", "image", "font")
_STREAM_TYPES = ("event-stream", "ndjson", "multipart/x-mixed-replace", "grpc")
# These only echo a request that failed, which is judged as an input.
_NETWORK_ERRORS = ("Failed to fetch", "Network Error", "aborted")
_MAX_ERRORS = 30
_STALLED_SECONDS = 0.8


@dataclass(slots=True, eq=False)
class TrackedRequest:
    """A request, followed through its redirects."""

    kind: InputKind
    keys: RequestKey
    url: str
    method: str
    began: float
    is_own_site: bool
    in_frame: bool
    # How many requests with the same key came before it, and whether one of those had ended.
    rounds: int = 0
    is_repeat: bool = False
    # The baseline had it, so no shortcut skips it.
    is_expected: bool = False
    # It is waited for until near the deadline.
    is_essential: bool = False
    after_steps: bool = False
    # The first of its requests. A socket has none.
    request: Request | None = None

    # The method, headers and body that it was given on its way out, which Playwright doesn't report.
    submission: Submission | None = None
    # A redirect has turned it into a GET.
    lost_its_body: bool = False

    response: Response | None = None
    status: int = 0
    headers: dict[str, str] = field(default_factory=dict)
    error: str = ""
    ended: float | None = None
    # Its document went away before it ended.
    is_abandoned: bool = False

    @property
    def key(self) -> str:
        return self.keys.without_tokens

    @property
    def added_headers(self) -> dict[str, str]:
        return self.submission.headers if self.submission else {}

    @property
    def answered(self) -> bool:
        return bool(self.status)

    @property
    def has_content(self) -> bool:
        """False for a beacon, whose answer has nothing in it."""
        return self.status != 204 and self.headers.get("content-length") != "0"

    @property
    def is_complete(self) -> bool:
        return self.ended is not None and self.answered and not (self.error or self.is_abandoned)


def key_of(request: Request) -> RequestKey:
    return request_key(request.method, request.url, (request.post_data_buffer or b"").decode("latin-1"))


class Traffic:
    def __init__(self, main_frame: Frame, url: str, reads_frames: bool) -> None:
        self._main_frame = main_frame
        self._page_url = url
        self._reads_frames = reads_frames
        self._rounds = Counter[str]()
        self._ended_keys, self._ended_endpoints = set[str](), set[str]()
        self._expected_patterns, self._expected_endpoints = set[str](), set[str]()
        self._addresses = set[str]()
        self._redirected: dict[Request, TrackedRequest] = {}
        self._changed = asyncio.Event()

        self.open: dict[Request, TrackedRequest] = {}
        # These and the rest, such as beacons, whose answers can still set cookies.
        self.in_flight = set[Request]()
        self.ended: list[TrackedRequest] = []
        # What goes into the recording, in the order in which it began.
        self.recorded: list[TrackedRequest] = []
        self._recorded_kinds = Counter[bool]()
        self._recorded_files = set[str]()
        self.on_complete: Callable[[TrackedRequest], None] = lambda request: None
        # What the next request for the page is given on its way out.
        self.submission: Submission | None = None
        self.errors: dict[str, None] = {}
        self.began, self.began_at = time.monotonic(), time.time()
        # Set once the visit has acted on the page.
        self.has_acted = False
        self.is_overfull = self.has_workers = False
        self.document: Response | None = None
        self.document_error: str | None = None
        # When the page last asked for data, got a new kind of answer that it needs, and arrived somewhere new.
        self.data_at = self.progress_at = self.arrived_at = 0.0

    def expect(self, inputs: Sequence[Input]) -> None:
        """Makes the requests that were sound for a baseline essential, whatever their site."""
        sound = [one.key for one in inputs if not (one.has_failed or one.is_beacon or one.is_repeat)]
        self._expected_patterns = {key.without_numbers for key in sound}
        self._expected_endpoints = {key.endpoint for key in sound}

    def start_over(self) -> None:
        """Forgets which requests were made. After a step, one that was made before is new again."""
        self._rounds.clear()
        self._ended_keys.clear()
        self._ended_endpoints.clear()

    def start_next_page(self) -> None:
        """Makes room in the recording for a listing's next page. The files that it shares are recorded once."""
        self._recorded_kinds.clear()
        self._recorded_files = {one.keys.exact for one in self.recorded if one.kind in _FILES and one.is_complete}

    async def change(self, seconds: float) -> None:
        """Returns when a request ends, or after that long."""
        self._changed.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()

    def on_request(self, request: Request) -> None:
        if not request.url.startswith("http"):
            return
        self.in_flight.add(request)
        if request.redirected_from and (followed := self._redirected.pop(request.redirected_from, None)):
            self.open.pop(request.redirected_from, None)
            self.open[request] = followed
        elif kind := _KINDS.get(request.resource_type):
            frame = _frame_of(request)
            kind = "page" if kind == "frame" and frame == self._main_frame else kind
            keys, method, sent = key_of(request), request.method, None
            if kind == "page" and (sent := self.submission):
                keys, method = request_key(sent.method, request.url, sent.body.decode("latin-1")), sent.method
                self.submission = None
            self.open[request] = self._track(kind, keys, request.url, method, frame)
            self.open[request].request, self.open[request].submission = request, sent

    def on_response(self, response: Response) -> None:
        if (tracked := self.open.get(response.request)) is None:
            return
        status, headers = response.status, response.headers
        if 300 <= status < 400 and "location" in headers:
            self._redirected[response.request] = tracked
            tracked.lost_its_body |= status == 303 or (status in (301, 302) and tracked.method == "POST")
            return
        tracked.response, tracked.status, tracked.headers = response, status, headers
        if any(kind in headers.get("content-type", "") for kind in _STREAM_TYPES) and tracked.kind == "data":
            tracked.kind = "stream"
        may_be_needed = tracked.is_own_site or "json" in headers.get("content-type", "")
        if tracked.kind == "page":
            page_stays = status == 204 or headers.get("content-disposition", "").startswith("attachment")
            if page_stays and self.document:
                tracked.is_abandoned = True
            else:
                self._arrive(response)
        elif tracked.kind in ("data", "stream") and status < 400 and tracked.has_content and may_be_needed:
            self.data_at = max(self.data_at, tracked.began)
        if response.request.resource_type == "eventsource":
            self.open.pop(response.request)  # the hooks hear its messages

    def on_socket(self, socket: WebSocket) -> None:
        """Records a socket as answered once it has spoken. The hooks do the waiting for it."""
        tracked = self._track("stream", request_key("GET", socket.url), socket.url, "GET", None)
        tracked.is_essential = False

        def heard(_: object) -> None:
            tracked.status = 101

        def refused(_: object) -> None:
            if not tracked.answered:
                tracked.error, tracked.ended = "was refused", time.monotonic()

        socket.once("framereceived", heard)
        socket.once("socketerror", refused)
        socket.once("close", refused)

    def on_finished(self, request: Request) -> None:
        self.in_flight.discard(request)
        if request not in self._redirected:
            self._end(request)

    def on_failed(self, request: Request) -> None:
        self.in_flight.discard(request)
        tracked, error = self.open.get(request), request.failure or ""
        was_cancelled = "ERR_ABORTED" in error
        if tracked and tracked.kind == "page":
            tracked.is_abandoned = was_cancelled and not tracked.answered
            self.document_error = self.document_error if was_cancelled else error
        elif tracked and not (tracked.status >= 400 or (was_cancelled and tracked.answered)):
            # One that the page gave up waiting for has failed too.
            tracked.error = f"failed ({error.removeprefix('net::')})"
        self._end(request)

    def on_detached(self, frame: Frame) -> None:
        """Chromium reports no end for the requests of a document that is gone."""
        self._abandon([request for request in self.open if _frame_of(request) == frame])

    def on_worker(self) -> None:
        self.has_workers = True

    def on_error(self, error: Error) -> None:
        """Notes an uncaught error, unless it comes from a frame in which no value lies."""
        message, stack = one_line(f"{error.name or 'Error'}: {error.message}", 200), (error.stack or "")[:5000]
        if len(self.errors) < _MAX_ERRORS and not any(sign in message for sign in _NETWORK_ERRORS):
            sources = [one for one in self.recorded if one.kind in ("page", "frame", "script") and one.url in stack]
            if not sources or not max(sources, key=lambda one: (len(one.url), not one.in_frame)).in_frame:
                self.errors[message] = None

    def answers_submission(self) -> bool:
        """Returns whether the latest page or file came as the answer to the monitor's own method and body."""
        latest = next((one for one in reversed(self.recorded) if one.kind == "page"), None)
        return bool(latest and latest.submission and not latest.lost_its_body)

    def is_stalled(self) -> bool:
        """Returns whether the page is only waiting for its server."""
        now = time.monotonic()
        return bool(self.unanswered()) and now - max(one.began for one in self.open.values()) > _STALLED_SECONDS

    def unanswered(self) -> list[TrackedRequest]:
        """Returns the essential requests that are still without an answer."""
        return [one for one in self.open.values() if one.is_essential and not one.answered]

    def _track(self, kind: InputKind, keys: RequestKey, url: str, method: str, frame: Frame | None) -> TrackedRequest:
        is_framed = frame is not None and frame != self._main_frame
        is_own = kind == "page" or same_site(url, self._page_url)
        if frame and is_framed and self._reads_frames:
            is_own = is_own or kind == "frame" or same_site(url, frame.url)
        tracked = TrackedRequest(
            kind, keys, url, method, time.monotonic(), is_own, is_framed and not self._reads_frames
        )
        tracked.rounds, tracked.is_repeat = self._rounds[tracked.key], tracked.key in self._ended_keys
        self._rounds[tracked.key] += 1
        tracked.after_steps = self.has_acted
        # Once an endpoint has answered, a request to it that the baseline didn't make is likely a long poll.
        is_first_of_endpoint = keys.endpoint in self._expected_endpoints and keys.endpoint not in self._ended_endpoints
        is_known = keys.without_numbers in self._expected_patterns or is_first_of_endpoint
        tracked.is_expected = is_known and not tracked.is_repeat
        tracked.is_essential = tracked.is_expected or (is_own and kind not in ("stylesheet", "image", "font"))
        if keys.exact in self._recorded_files:
            return tracked
        # Images have a limit of their own, so that a gallery leaves room for the data that comes after it.
        is_media = kind in ("image", "font")
        if self._recorded_kinds[is_media] < limits.RECORDED_INPUTS or kind == "page":
            self._recorded_kinds[is_media] += 1
            self.recorded.append(tracked)
        else:
            self.is_overfull = True
        return tracked

    def _end(self, request: Request) -> None:
        if (tracked := self.open.pop(request, None)) is None:
            return
        tracked.ended = time.monotonic()
        self.ended.append(tracked)
        is_progress = tracked.is_expected or tracked.keys.endpoint not in self._ended_endpoints
        if tracked.is_essential and tracked.has_content and is_progress:
            self.progress_at = tracked.ended
        self._ended_keys.add(tracked.key)
        self._ended_endpoints.add(tracked.keys.endpoint)
        if tracked.is_complete and tracked in self.recorded:
            self.on_complete(tracked)
        self._changed.set()

    def _abandon(self, requests: list[Request]) -> None:
        for request in requests:
            self.in_flight.discard(request)
            self.open[request].is_abandoned = True
            self._end(request)

    def _arrive(self, response: Response) -> None:
        self._abandon([request for request in self.open if request != response.request])
        self.document, self.document_error, self._page_url = response, None, response.url
        if (address := request_key("GET", response.url).without_tokens) not in self._addresses:
            self._addresses.add(address)
            self.arrived_at = time.monotonic()


def _frame_of(request: Request) -> Frame | None:
    """Returns None for a request that has no frame, such as a service worker's."""
    try:
        return request.frame
    except Error:
        return None
