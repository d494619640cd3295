"""Turns a visit's traffic into the inputs of a recording, and fetches their bodies from the browser."""

import asyncio
from contextlib import suppress
from time import monotonic

from playwright.async_api import Error

from browserwatch.engines.bodies import kind_from_headers, with_body
from browserwatch.engines.browser.page.traffic import TrackedRequest, Traffic
from browserwatch.engines.sandbox.threads import run_for_recording
from browserwatch.model import limits
from browserwatch.model.recordings import NO_ANSWER, Input

# A request that is younger than this when the page is read was simply under way, as a poll always is.
_OVERDUE_SECONDS = 2.0
_FETCHES_AT_ONCE = 4
_MAX_REPEATS = 3
_THREADED_BYTES = 100_000


class Recorder:
    def __init__(self, traffic: Traffic, from_the_start: bool) -> None:
        """With `from_the_start`, each body is fetched as it arrives, before a navigation can discard it."""
        self._traffic = traffic
        self._fetches: dict[TrackedRequest, asyncio.Task[None]] = {}
        self._fetching = asyncio.Semaphore(_FETCHES_AT_ONCE)
        self._with_bodies: dict[TrackedRequest, Input] = {}
        self._room = limits.RECORDING_BYTES
        self.bodies: dict[str, bytes] = {}
        if from_the_start:
            traffic.on_complete = self._start_fetching

    async def fetch_bodies(self) -> None:
        """Waits for the bodies that tell whether the page was broken, and for any others that were begun."""
        for request in self._traffic.recorded:
            if request.kind in ("page", "data") and request.is_complete:
                self._start_fetching(request)
        await asyncio.gather(*self._fetches.values())

    def inputs(self, with_images: bool) -> tuple[Input, ...]:
        """Returns the inputs in the order of their requests. Images and fonts matter only if a script listens."""
        now, inputs = monotonic(), []
        for request in self._traffic.recorded:
            if request.is_abandoned or (request.kind in ("image", "font") and not with_images):
                continue
            is_open = request.ended is None and not (request.kind == "stream" and request.status)
            if not is_open:
                inputs.append(self._with_bodies.get(request) or _input(request, request.error))
            elif (now - request.began > _OVERDUE_SECONDS or request.is_essential) and not request.is_repeat:
                inputs.append(_input(request, "never finished its answer" if request.status else NO_ANSWER))
        return tuple(inputs)

    def close(self) -> None:
        self._traffic.on_complete = lambda request: None
        for fetch in self._fetches.values():
            fetch.cancel()

    def _start_fetching(self, request: TrackedRequest) -> None:
        has_body = request.kind not in ("image", "font", "stream") and request.has_content
        is_wanted = has_body and request.rounds <= (_MAX_REPEATS if request.is_repeat else limits.RECORDED_INPUTS)
        if is_wanted and request not in self._fetches and not _input(request).has_failed:
            self._fetches[request] = asyncio.create_task(self._fetch(request))

    async def _fetch(self, request: TrackedRequest) -> None:
        declared = request.headers.get("content-length", "")
        async with self._fetching:
            if request.response is None or self._room <= 0:
                return
            if declared.isdecimal() and len(declared) < 20 and int(declared) > limits.RECORDED_BODY_BYTES:
                return
            with suppress(Error):  # the browser has let go of it, or the tab has closed
                body = await request.response.body()
                self._room -= len(body)
                bare = _input(request)
                small = len(body) < _THREADED_BYTES
                examined = with_body(bare, body) if small else await run_for_recording(with_body, bare, body)
                self._with_bodies[request] = examined
                if examined.digest:
                    self.bodies[examined.digest] = body


def _input(request: TrackedRequest, error: str = "") -> Input:
    return Input(
        request.kind,
        request.keys,
        request.url[: limits.RECORDED_URL_CHARACTERS],
        request.method,
        request.is_own_site,
        request.in_frame,
        request.is_repeat,
        request.status,
        request.headers,
        error,
        kind_from_headers(request.kind, request.status, request.headers),
    )
