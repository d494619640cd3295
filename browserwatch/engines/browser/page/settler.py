"""Waits until a page has settled, and learns what on it never does."""

import asyncio
from collections.abc import Callable
from time import monotonic

from browserwatch.engines.browser.page.isolated_world import DocumentGone
from browserwatch.engines.browser.page.observe import Observation, PageQueries, QueryResults, observe
from browserwatch.engines.browser.page.tab import Tab
from browserwatch.engines.browser.page.traffic import TrackedRequest
from browserwatch.engines.browser.page.wait_policy import (
    QUIET_SECONDS,
    RESTLESS_SECONDS,
    PendingWork,
    WaitPolicy,
    endless_animations,
    idle_timers,
)
from browserwatch.model.readings import LoadProfile, Plan

# After a new kind of answer from its own site, a page gets this long to use it, however late that is.
_GRACE_SECONDS = 2.0
_POLL_SECONDS = 0.25


class Settler:
    def __init__(self, tab: Tab, plan: Plan) -> None:
        self._tab = tab
        self._traffic = tab.traffic
        self._policy = WaitPolicy.at(plan.pace, plan.habits)
        self._known_hanging = frozenset(self._policy.hanging)
        self._answers: QueryResults | None = None
        self._answers_moved_at = self._looked_at = 0.0
        self.latest: Observation | None = None

    async def settle(self, questions: PageQueries, until: float, is_hopeless: Callable[[], bool]) -> Observation:
        """The answers once the page has settled, or as they are at `until`."""
        began = monotonic()
        awaited_at: dict[str, float] = {}
        calm_since: float | None = None
        ask = True
        while True:
            await self._requests_done(began, until, is_hopeless, awaited_at)
            asked_at = monotonic()
            overdue = asked_at >= self._restless_at(began) and not self._awaited_requests(began)
            last_chance = asked_at >= until or is_hopeless()
            ask = ask or overdue or last_chance or any(questions.keys() - {None})
            try:
                seen = self.latest = await observe(self._tab, questions if ask else {})
            except DocumentGone:
                await asyncio.sleep(0.02)
                continue
            self._looked_at = asked_at
            moved = ask and self._note(seen.answers)
            work = self._policy.awaited(seen.activity, asked_at - self._traffic.data_at)
            awaited_at |= dict.fromkeys((one.key for one in work), asked_at)
            requests_calm = not self._awaited_requests(began) and self._last_answer_at() <= asked_at - QUIET_SECONDS / 2
            if asked_at >= until or self._traffic.document_error or (seen.activity.parsed and (last_chance or overdue)):
                self._learn(awaited_at, work)
                return seen
            if not (seen.activity.parsed and requests_calm and not work):
                calm_since, ask = None, _ends_soon(work)
                await asyncio.sleep(_next_look(work))
                continue
            if calm_since is None or moved:
                calm_since = asked_at
            # Either nothing at all has happened for a moment, or the values have held through whatever did.
            wait = QUIET_SECONDS - max(seen.activity.busy_age, asked_at - calm_since)
            if ask and wait <= 0:
                return seen
            ask = True
            await asyncio.sleep(max(wait, 0) + 0.002)

    def habits(self) -> LoadProfile:
        """What this visit has shown."""
        now, traffic = self._looked_at, self._traffic
        activity = self.latest.activity if self.latest else None
        idle = idle_timers(activity, now - traffic.data_at, now - self._answers_moved_at) if activity else set()
        ended = {exchange.key for exchange in traffic.ended} - {exchange.key for exchange in traffic.open.values()}
        ended |= {work.key for work in activity.work if work.runs} if activity else set()
        return LoadProfile(
            needs=frozenset(traffic.needs),
            data=frozenset(traffic.data),
            hanging=frozenset(self._policy.hanging - ended),
            idle=frozenset(idle),
            repeating=frozenset(self._policy.repeating | (endless_animations(activity) if activity else set())),
        )

    def await_again(self) -> None:
        """What was given up on so as to get on with the steps gets its full wait before the page is read."""
        slow = {one.key for one in self._traffic.open.values() if one.vital and not one.answered}
        self._policy.hanging -= slow - self._known_hanging

    def _note(self, answers: QueryResults) -> bool:
        moved = answers != self._answers
        if moved:
            self._answers, self._answers_moved_at = answers, monotonic()
        return moved

    def _restless_at(self, began: float) -> float:
        traffic = self._traffic
        return max(max(began, traffic.arrived_at) + RESTLESS_SECONDS, traffic.progress_at + _GRACE_SECONDS)

    def _awaited_requests(self, began: float) -> list[TrackedRequest]:
        """Once the page counts as restless, only a slow first answer from its own site still holds it up."""
        awaited = [one for one in self._traffic.open.values() if not self._policy.excuses(one.key, one.rounds)]
        if monotonic() < (restless_at := self._restless_at(began)):
            return awaited
        return [
            one
            for one in awaited
            if one.vital and one.began < restless_at and (one.kind == "document" or one.rounds == 0) and not one.streams
        ]

    def _last_answer_at(self) -> float:
        for exchange in reversed(self._traffic.ended):
            if exchange.has_content and not self._policy.excuses(exchange.key, exchange.rounds):
                return exchange.ended or 0.0
        return 0.0

    async def _requests_done(
        self, began: float, until: float, is_hopeless: Callable[[], bool], awaited_at: dict[str, float]
    ) -> None:
        while (now := monotonic()) < until and not is_hopeless():
            if awaited := self._awaited_requests(began):
                awaited_at |= dict.fromkeys((one.key for one in awaited if one.rounds), now)
                await self._traffic.change(min(until - now, _POLL_SECONDS))
                continue
            quiet_at = max(began, self._last_answer_at()) + QUIET_SECONDS
            if now >= min(quiet_at, self._restless_at(began)):
                return
            await asyncio.sleep(quiet_at - now)

    def _learn(self, awaited_at: dict[str, float], work: list[PendingWork]) -> None:
        """The wait has run out, so what was lately in the way is taken never to end."""
        now = monotonic()
        self._policy.repeating |= {key for key, at in awaited_at.items() if now - at < _GRACE_SECONDS}
        self._policy.hanging |= {one.key for one in work if one.kind in ("stream", "worker") and not one.runs}
        for exchange in self._traffic.open.values():
            if exchange.rounds == 0 and now - exchange.began > _GRACE_SECONDS:
                self._policy.hanging.add(exchange.key)


def _next_look(work: list[PendingWork]) -> float:
    """Nothing can settle before the last of the awaited timers has fired."""
    due_in = [
        one.delay - min(one.age, one.last_run_age) for one in work if one.kind in ("timer", "animation", "interval")
    ]
    latest = max(due_in, default=0.0)
    return min(max(latest, 0) + QUIET_SECONDS + 0.01, 2 * _POLL_SECONDS + QUIET_SECONDS)


def _ends_soon(work: list[PendingWork]) -> bool:
    """Whether the next look may well be the last, and so should read the values."""
    return all(one.rounds == 0 and one.delay - one.age < 2 * _POLL_SECONDS for one in work)
