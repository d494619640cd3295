"""Presses a control again and again, and follows what each press sets going.

A press that has brought nothing yet may be slow, may have failed, or may have reached the end. This tells them apart.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic
from typing import Any

from browserwatch.engines.browser.page.isolated_world import DocumentGone
from browserwatch.engines.browser.page.traffic import TrackedRequest
from browserwatch.engines.browser.page.visit import Visit
from browserwatch.engines.browser.page.wait_policy import PendingWork
from browserwatch.model.errors import Failure, ReadError
from browserwatch.model.retry_after import with_pause
from browserwatch.model.statuses import status_name
from browserwatch.model.text import one_line
from browserwatch.model.urls import bare

SCRIPTS = ("actions", "controls")
# A press that seems to have done nothing gets this long, for work that the hooks can't see.
_MIN_WAIT = 1.5
# A control that has gone or is disabled may come back after a timer of up to this long.
_COOLDOWN_SECONDS = 5.0


class Presser:
    """Presses one control, and knows what has begun since the latest press."""

    def __init__(self, visit: Visit, selector: str, frames: Sequence[str] = ()) -> None:
        """The control is looked for in the page, and then in these iframes."""
        self._visit, self._traffic, self._selector, self._frames = visit, visit.tab.traffic, selector, frames
        self._pressed_at = monotonic()
        # The place in `traffic.ended` of the first request that ended after the latest press.
        self._first_ended = 0
        self._timers_due_at: float | None = None
        self._old_timers = set[tuple[str, int]]()
        self._old_busy = set(visit.plan.recording.busy if visit.plan.recording else ())
        # The endpoints that have brought data, and those that failed or hung with no harm done.
        inputs = visit.plan.recording.inputs if visit.plan.recording else ()
        self._useful = {one.key.endpoint for one in inputs if one.brings_data and not one.has_failed}
        self._harmless = set[str]()
        self.count = 0

    async def find(self) -> dict[str, Any] | None:
        """Returns how to press the control, or None if it is gone or disabled."""
        tab = self._visit.tab
        try:
            for frame in (None, *self._frames):
                world = await tab.frame_world(frame) if frame else tab.world
                if world and (found := await world.call("prepareControl", self._selector, using=SCRIPTS)):
                    return {"world": world} if frame else {**found, "world": world}
        except DocumentGone:
            await self._visit.settle(share=0.5)
            return await self.find()
        return None

    async def press(self, control: dict[str, Any]) -> None:
        """Presses the control that `find` returned."""
        self._start_over()
        if "url" in control:
            await self._visit.go(control["url"])
        elif "x" in control:
            await self._visit.tab.page.mouse.click(control["x"], control["y"])
        else:  # it is in a frame, or covered, as the foot of a list often is by a consent banner
            with suppress(DocumentGone):
                await control["world"].call("clickControl", self._selector, using=SCRIPTS)

    async def waits(self, for_content: bool) -> bool:
        """Returns whether more may yet come, after a short pause: content, or else the control.

        Raises if time runs out while the page is still at work, since that is no end.
        """
        visit, now = self._visit, monotonic()
        if self._open_requests(for_content) or (self.count and self.is_busy):
            if now >= visit.read_by:
                raise ReadError.of(self._late(for_content))
            self._timers_due_at = None
        else:
            self._timers_due_at = self._timers_due_at or now + self._seconds_to_wait(for_content)
            if now >= min(self._timers_due_at, visit.read_by):
                return False
        await asyncio.sleep(0.2)
        return True

    @property
    def is_busy(self) -> bool:
        """Whether the page says that it is busy, as it didn't before the press."""
        return bool(set(self._visit.summary.busy) - self._old_busy)

    def raise_if_failed(self, *, has_content: bool, is_last: bool) -> None:
        """Raises if a request that the latest press may have needed has failed, and no retry has mended it.

        The less the press has brought, the more requests are suspected.
        """
        ended = self._traffic.ended[self._first_ended :] if self.count else []
        latest = {one.key: one for one in ended if _may_bring_content(one)}
        for one in filter(_has_failed, latest.values()):
            is_useful = one.keys.endpoint in self._useful
            if has_content:
                is_suspect = one.is_own_site and (is_useful or (is_last and one.method == "GET"))
                is_suspect = (is_suspect or (is_useful and is_last)) and "ERR_ABORTED" not in one.error
            else:
                is_suspect = one.is_own_site or is_useful or _gets_data(one)
            if is_suspect and one.keys.endpoint not in self._harmless:
                fault = one.error or f"answered {status_name(one.status)}"
                message = f"The page's request for {one_line(bare(one.url), 300)} {fault}."
                failure = Failure("network" if one.error else "http_status", message)
                raise ReadError.of(with_pause(failure, one.status, one.headers) if one.is_own_site else failure)

    def _start_over(self) -> None:
        traffic = self._traffic
        ended = [one for one in traffic.ended[self._first_ended :] if _may_bring_content(one)]
        answered = {one.keys.endpoint for one in ended if one.kind == "data" and one.has_content and _is_sound(one)}
        self._useful |= answered
        troubled = (*filter(_has_failed, ended), *traffic.open.values())
        self._harmless |= {one.keys.endpoint for one in troubled if one.kind != "page"} - answered
        self._old_timers = {(one.key, one.rounds) for one in self._work()}
        self._old_busy |= set(self._visit.summary.busy)
        self._pressed_at, self._first_ended, self._timers_due_at = monotonic(), len(traffic.ended), None
        self.count += 1
        traffic.has_acted = True
        traffic.start_over()

    def _work(self) -> list[PendingWork]:
        return self._visit.settler.latest.activity.work if self._visit.settler.latest else []

    def _open_requests(self, for_content: bool) -> list[TrackedRequest]:
        """Returns the open requests that the press has caused. Once it has brought content, fewer of them matter."""
        return [
            one
            for one in self._traffic.open.values()
            if one.began >= self._pressed_at and _may_bring_content(one) and not one.is_repeat
            if one.keys.endpoint not in self._harmless and self.count
            if for_content or one.kind == "page" or one.keys.endpoint in self._useful or _gets_data(one)
        ]

    def _seconds_to_wait(self, for_content: bool) -> float:
        """Returns how long the timers that the press has set, and any socket, may take to show their effect."""
        now, work = monotonic(), self._work()
        longest = self._visit.read_by - now if for_content else _COOLDOWN_SECONDS
        timers = (one for one in work if one.kind == "timer" and (one.key, one.rounds) not in self._old_timers)
        waits = [left + 0.3 for one in timers if self.count and (left := one.delay - one.age) < longest]
        if for_content:
            has_socket = any(one.kind in ("stream", "worker") for one in work)
            waits.append(self._pressed_at + (self._visit.monitor.timeout / 2 if has_socket else _MIN_WAIT) - now)
        return max(waits, default=0)

    def _late(self, for_content: bool) -> Failure:
        waiting = self._open_requests(for_content)
        what = f"request for {one_line(bare(waiting[0].url), 300)} got no answer" if waiting else "busy sign stayed"
        seconds = self._visit.monitor.timeout
        return Failure(
            "timeout", f"The page's {what}. Gave up after {seconds:g} s; raise `timeout` if it is just slow."
        )


def _may_bring_content(request: TrackedRequest) -> bool:
    return request.kind in ("page", "frame", "data", "script") and not (request.in_frame or request.is_abandoned)


def _gets_data(request: TrackedRequest) -> bool:
    return (request.method, request.kind) == ("GET", "data")


def _has_failed(request: TrackedRequest) -> bool:
    """A 404 is often how an application says "no more", and the visit judges a document's status itself."""
    is_error = request.status >= 400 and (request.kind, request.status) != ("data", 404)
    return request.kind != "page" and (is_error or bool(request.error))


def _is_sound(request: TrackedRequest) -> bool:
    return request.is_complete and request.status < 400
