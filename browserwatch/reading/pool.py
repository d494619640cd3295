"""Lends tabs. Chromium starts when needed, is replaced when it fails or has done its share, and stops when idle."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from playwright.async_api import Error

from browserwatch.core.errors import Failure
from browserwatch.core.monitor import Monitor
from browserwatch.core.readings import Plan
from browserwatch.core.settings import BrowserSettings
from browserwatch.reading import setbacks
from browserwatch.reading.chromium import Launcher, NoBrowser
from browserwatch.reading.generation import Generation, Loan
from browserwatch.reading.machine import give_back_memory
from browserwatch.reading.setbacks import Care, Setback
from browserwatch.reading.tab import Tab, kind_of_tab

T = TypeVar("T")

IDLE_SECONDS = 20.0
PAGES_PER_GENERATION = 2000
_OPEN_SECONDS, _WIPE_SECONDS, _CLOSE_SECONDS = 60, 2, 30
# For what is done with a page once it has been read.
_OVERTIME_SECONDS = 120
_COLLECT_SECONDS = 5
_MOST_ATTEMPTS = 5
_MOST_OFFENDERS = 10_000


@dataclass(frozen=True, slots=True)
class _Job(Generic[T]):
    monitor: Monitor
    plan: Plan
    fresh: bool
    act: Callable[[Tab], Awaitable[T]]


class Pool:
    def __init__(self, settings: BrowserSettings, most_tabs: int) -> None:
        self._launcher = Launcher(settings)
        self._most_tabs = most_tabs
        # Shortcuts rest on flags that only a browser started here is known to have.
        self.takes_shortcuts = settings.endpoint is None
        self._current: Generation | None = None
        self._generations = set[Generation]()
        self._idle_timer: asyncio.TimerHandle | None = None
        self._collecting: asyncio.TimerHandle | None = None
        self._chores = set[asyncio.Task[None]]()
        # Pages whose latest visit ended in a setback of their own making.
        self._offenders: dict[str, Setback] = {}
        self._own_browser, self._awaiting_own_browser = asyncio.Lock(), 0
        self._is_closed = False
        self.restarts = 0

    async def visit(self, monitor: Monitor, plan: Plan, fresh: bool, act: Callable[[Tab], Awaitable[T]]) -> T | Failure:
        """After a setback it starts again, further from other pages each time, until the page alone is to blame."""
        job, care, seen = _Job(monitor, plan, fresh, act), Care.NONE, set[Failure]()
        if offence := self._offenders.pop(monitor.loading, None):
            care, seen = max(offence.care, Care.NEW_TAB), {offence.failure}
        for _ in range(_MOST_ATTEMPTS):
            try:
                if care == Care.OWN_BROWSER:
                    return await self._attempt_alone(job)
                return await self._attempt(job, self._shared(), care)
            except NoBrowser as error:
                if not error.may_pass:
                    return Failure("browser", str(error))
                offence = Setback("browser", str(error), chance=True)
            except Setback as setback:
                # A copy, without the frames that the traceback would keep alive.
                offence = Setback(setback.failure.reason, setback.failure.message, setback.care, setback.chance)
            if self._is_closed:
                break
            if offence.chance and offence.failure not in seen:
                care = max(care, Care.NEW_TAB)
            elif care < offence.care:
                care = offence.care
            else:
                break
            seen.add(offence.failure)
        assert offence
        self._remember(monitor, offence)
        return offence.failure

    def stalled(self) -> int:
        tabs = (loan.tab for generation in self._generations for loan in generation.loans)
        return sum(tab.traffic.is_stalled() for tab in tabs if tab) + self._awaiting_own_browser

    def warm_up(self) -> None:
        """Starts the driver, which takes longer than Chromium does."""
        with suppress(NoBrowser):  # the checks will say so
            if self._current is None:
                self._current = self._new_generation()
                self._returned(self._current)

    async def close(self) -> None:
        self._is_closed = True
        for generation in list(self._generations):
            self._retire(generation)
        while self._chores:
            await asyncio.wait(self._chores)

    def _remember(self, monitor: Monitor, offence: Setback) -> None:
        if len(self._offenders) >= _MOST_OFFENDERS:
            del self._offenders[next(iter(self._offenders))]
        self._offenders[monitor.loading] = offence

    def _new_generation(self) -> Generation:
        generation = Generation(self._launcher, self._lost)
        self._generations.add(generation)
        return generation

    def _shared(self) -> Generation:
        if self._idle_timer:
            self._idle_timer.cancel()
        generation = self._current = self._current or self._new_generation()
        generation.pages += 1
        if generation.pages >= PAGES_PER_GENERATION:
            # A slow page may keep it open a while beside its successor, so it sheds what it no longer needs.
            self._current = None
            while generation.resting:
                self._discard(generation, generation.resting.pop()[1])
        return generation

    async def _attempt_alone(self, job: _Job[T]) -> T:
        self._awaiting_own_browser += 1
        try:
            await self._own_browser.acquire()
        finally:
            self._awaiting_own_browser -= 1
        try:
            generation = self._new_generation()
            outcome = await self._attempt(job, generation, Care.OWN_BROWSER)
            if generation.was_strained:  # it got by, but would harm others again
                self._remember(job.monitor, setbacks.browser_swamped())
            return outcome
        finally:
            self._own_browser.release()

    async def _attempt(self, job: _Job[T], generation: Generation, care: Care) -> T:
        kind = None if job.fresh or not self.takes_shortcuts else kind_of_tab(job.monitor)
        shelf = (job.plan.lean, kind) if kind else None
        loan = Loan(asyncio.timeout(None), generation.lag)
        generation.loans.add(loan)
        try:
            try:
                async with loan.scope:
                    tab = self._warm(generation, shelf, job.monitor.host) if shelf and not care else None
                    tab = loan.tab = tab or await self._open(job, generation, loan, full_size=not kind)
                    tab.on_setback = loan.cut_short
                    loan.allow(job.monitor.timeout + _OVERTIME_SECONDS)
                    outcome = await job.act(tab)
            except Exception as error:
                if isinstance(error, TimeoutError) and not (loan.tab or loan.setback):
                    generation.lose("stopped opening tabs")
                if loan.tab:
                    loan.tab.wipeable = False
                await generation.vouch(loan, job.monitor.timeout)
                if isinstance(error, NoBrowser) and generation is self._current:
                    self._current = None  # so that the next attempt starts afresh
                if isinstance(error, Error | TimeoutError):
                    raise setbacks.browser_failed(error) from None
                raise
            await generation.vouch(loan, job.monitor.timeout)
            if tab.has_frozen(job.monitor.timeout):  # in a used tab it would need a second try each time
                self._remember(job.monitor, setbacks.tab_occupied())
            if shelf and generation is self._current and await self._wiped(tab) and generation is self._current:
                generation.resting.append((shelf, tab))
                tab.on_setback, loan.tab = lambda _: self._evict(generation, tab), None
            return outcome
        finally:
            generation.loans.remove(loan)
            if loan.tab:
                self._discard(generation, loan.tab)
            self._returned(generation)

    async def _open(self, job: _Job[T], generation: Generation, loan: Loan, full_size: bool) -> Tab:
        browser = await generation.browser(job.plan.lean)
        loan.allow(_OPEN_SECONDS)
        tab = await Tab.open(browser, job.monitor, job.plan.session, full_size)
        generation.adopt(tab)
        return tab

    def _warm(self, generation: Generation, shelf: object, host: str) -> Tab | None:
        """Best is a tab that last showed the same host, whose scripts are still compiled."""
        fitting = [entry for entry in generation.resting if entry[0] == shelf and not entry[1].traffic.in_flight]
        entry = next((entry for entry in fitting if entry[1].host == host), fitting[0] if fitting else None)
        if entry:
            generation.resting.remove(entry)
            return entry[1]
        if generation.resting and len(generation.loans) + len(generation.resting) > self._most_tabs:
            self._discard(generation, generation.resting.pop(0)[1])
        return None

    async def _wiped(self, tab: Tab) -> bool:
        try:
            return await asyncio.wait_for(tab.wipe(), _WIPE_SECONDS)
        except TimeoutError:
            return False

    def _evict(self, generation: Generation, tab: Tab) -> None:
        for entry in [entry for entry in generation.resting if entry[1] is tab]:
            generation.resting.remove(entry)
            self._discard(generation, tab)

    def _discard(self, generation: Generation, tab: Tab) -> None:
        async def close() -> None:
            try:
                await asyncio.wait_for(tab.close(), _CLOSE_SECONDS)
            except TimeoutError:
                generation.lose("stopped closing tabs")

        self._later(close())
        if tab.is_bulky:
            self._collect_soon()

    def _collect_soon(self) -> None:
        def collect() -> None:
            self._collecting = None
            give_back_memory()

        self._collecting = self._collecting or asyncio.get_running_loop().call_later(_COLLECT_SECONDS, collect)

    def _lost(self, generation: Generation) -> None:
        if generation is self._current:
            self._current = None
            self.restarts += 1
        if not generation.loans:
            self._retire(generation)

    def _returned(self, generation: Generation) -> None:
        if not generation.loans and generation is self._current:
            self._idle_timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._retire, generation)
        elif not generation.loans:
            self._retire(generation)

    def _retire(self, generation: Generation) -> None:
        if generation is self._current:
            self._current = None
            if self._idle_timer:
                self._idle_timer.cancel()
        if generation in self._generations:
            self._generations.remove(generation)
            self._later(generation.close())
            self._collect_soon()

    def _later(self, chore: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
