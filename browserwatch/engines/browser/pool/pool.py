"""Lends tabs. Chromium starts when needed, is replaced when it fails or has done its share, and stops when idle."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from playwright.async_api import Error

from browserwatch.engines.browser import browser_errors
from browserwatch.engines.browser.browser_errors import BrowserError, Isolation
from browserwatch.engines.browser.page.tab import Tab, kind_of_tab
from browserwatch.engines.browser.pool.capacity import give_back_memory
from browserwatch.engines.browser.pool.instance import BrowserInstance, TabLease
from browserwatch.engines.browser.pool.launcher import Launcher, NoBrowser
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Plan

T = TypeVar("T")

IDLE_SECONDS = 20.0
PAGES_PER_INSTANCE = 2000
_OPEN_SECONDS, _WIPE_SECONDS, _CLOSE_SECONDS = 60, 2, 30
# For what is done with a page once it has been read.
_OVERTIME_SECONDS = 120
_COLLECT_SECONDS = 5
_MAX_ATTEMPTS = 5
_MAX_OFFENDERS = 10_000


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
        self._current: BrowserInstance | None = None
        self._instances = set[BrowserInstance]()
        self._idle_timer: asyncio.TimerHandle | None = None
        self._collecting: asyncio.TimerHandle | None = None
        self._chores = set[asyncio.Task[None]]()
        # Pages whose latest visit ended in a setback of their own making.
        self._offenders: dict[str, BrowserError] = {}
        self._own_browser, self._awaiting_own_browser = asyncio.Lock(), 0
        self._is_closed = False
        self.restarts = 0

    async def visit(self, monitor: Monitor, plan: Plan, fresh: bool, act: Callable[[Tab], Awaitable[T]]) -> T | Failure:
        """After a setback it starts again, further from other pages each time, until the page alone is to blame."""
        job, isolation, seen = _Job(monitor, plan, fresh, act), Isolation.NONE, set[Failure]()
        if offence := self._offenders.pop(monitor.load_digest, None):
            isolation, seen = max(offence.isolation, Isolation.NEW_TAB), {offence.failure}
        for _ in range(_MAX_ATTEMPTS):
            try:
                if isolation == Isolation.OWN_BROWSER:
                    return await self._attempt_alone(job)
                return await self._attempt(job, self._shared(), isolation)
            except NoBrowser as error:
                if not error.may_pass:
                    return Failure("browser", str(error))
                offence = BrowserError("browser", str(error), chance=True)
            except BrowserError as browser_error:
                # A copy, without the frames that the traceback would keep alive.
                offence = BrowserError(
                    browser_error.failure.reason,
                    browser_error.failure.message,
                    browser_error.isolation,
                    browser_error.chance,
                )
            if self._is_closed:
                break
            if offence.chance and offence.failure not in seen:
                isolation = max(isolation, Isolation.NEW_TAB)
            elif isolation < offence.isolation:
                isolation = offence.isolation
            else:
                break
            seen.add(offence.failure)
        assert offence
        self._remember(monitor, offence)
        return offence.failure

    def stalled(self) -> int:
        tabs = (lease.tab for instance in self._instances for lease in instance.leases)
        return sum(tab.traffic.is_stalled() for tab in tabs if tab) + self._awaiting_own_browser

    def warm_up(self) -> None:
        """Starts the driver, which takes longer than Chromium does."""
        with suppress(NoBrowser):  # the checks will say so
            if self._current is None:
                self._current = self._new_instance()
                self._returned(self._current)

    async def close(self) -> None:
        self._is_closed = True
        for instance in list(self._instances):
            self._retire(instance)
        while self._chores:
            await asyncio.wait(self._chores)

    def _remember(self, monitor: Monitor, offence: BrowserError) -> None:
        if len(self._offenders) >= _MAX_OFFENDERS:
            del self._offenders[next(iter(self._offenders))]
        self._offenders[monitor.load_digest] = offence

    def _new_instance(self) -> BrowserInstance:
        instance = BrowserInstance(self._launcher, self._lost)
        self._instances.add(instance)
        return instance

    def _shared(self) -> BrowserInstance:
        if self._idle_timer:
            self._idle_timer.cancel()
        instance = self._current = self._current or self._new_instance()
        instance.pages += 1
        if instance.pages >= PAGES_PER_INSTANCE:
            # A slow page may keep it open a while beside its successor, so it sheds what it no longer needs.
            self._current = None
            while instance.resting:
                self._discard(instance, instance.resting.pop()[1])
        return instance

    async def _attempt_alone(self, job: _Job[T]) -> T:
        self._awaiting_own_browser += 1
        try:
            await self._own_browser.acquire()
        finally:
            self._awaiting_own_browser -= 1
        try:
            instance = self._new_instance()
            outcome = await self._attempt(job, instance, Isolation.OWN_BROWSER)
            if instance.was_strained:  # it got by, but would harm others again
                self._remember(job.monitor, browser_errors.browser_swamped())
            return outcome
        finally:
            self._own_browser.release()

    async def _attempt(self, job: _Job[T], instance: BrowserInstance, isolation: Isolation) -> T:
        kind = None if job.fresh or not self.takes_shortcuts else kind_of_tab(job.monitor)
        shelf = (job.plan.lean, kind) if kind else None
        lease = TabLease(asyncio.timeout(None), instance.lag)
        instance.leases.add(lease)
        try:
            try:
                async with lease.scope:
                    tab = self._warm(instance, shelf, job.monitor.host) if shelf and not isolation else None
                    tab = lease.tab = tab or await self._open(job, instance, lease, full_size=not kind)
                    tab.on_browser_error = lease.cut_short
                    lease.allow(job.monitor.timeout + _OVERTIME_SECONDS)
                    outcome = await job.act(tab)
            except Exception as error:
                if isinstance(error, TimeoutError) and not (lease.tab or lease.browser_error):
                    instance.lose("stopped opening tabs")
                if lease.tab:
                    lease.tab.wipeable = False
                await instance.vouch(lease, job.monitor.timeout)
                if isinstance(error, NoBrowser) and instance is self._current:
                    self._current = None  # so that the next attempt starts afresh
                if isinstance(error, Error | TimeoutError):
                    raise browser_errors.browser_failed(error) from None
                raise
            await instance.vouch(lease, job.monitor.timeout)
            if tab.has_frozen(job.monitor.timeout):  # in a used tab it would need a second try each time
                self._remember(job.monitor, browser_errors.tab_occupied())
            if shelf and instance is self._current and await self._wiped(tab) and instance is self._current:
                instance.resting.append((shelf, tab))
                tab.on_browser_error, lease.tab = lambda _: self._evict(instance, tab), None
            return outcome
        finally:
            instance.leases.remove(lease)
            if lease.tab:
                self._discard(instance, lease.tab)
            self._returned(instance)

    async def _open(self, job: _Job[T], instance: BrowserInstance, lease: TabLease, full_size: bool) -> Tab:
        browser = await instance.browser(job.plan.lean)
        lease.allow(_OPEN_SECONDS)
        tab = await Tab.open(browser, job.monitor, job.plan.session, full_size)
        instance.adopt(tab)
        return tab

    def _warm(self, instance: BrowserInstance, shelf: object, host: str) -> Tab | None:
        """Best is a tab that last showed the same host, whose scripts are still compiled."""
        fitting = [entry for entry in instance.resting if entry[0] == shelf and not entry[1].traffic.in_flight]
        entry = next((entry for entry in fitting if entry[1].host == host), fitting[0] if fitting else None)
        if entry:
            instance.resting.remove(entry)
            return entry[1]
        if instance.resting and len(instance.leases) + len(instance.resting) > self._most_tabs:
            self._discard(instance, instance.resting.pop(0)[1])
        return None

    async def _wiped(self, tab: Tab) -> bool:
        try:
            return await asyncio.wait_for(tab.wipe(), _WIPE_SECONDS)
        except TimeoutError:
            return False

    def _evict(self, instance: BrowserInstance, tab: Tab) -> None:
        for entry in [entry for entry in instance.resting if entry[1] is tab]:
            instance.resting.remove(entry)
            self._discard(instance, tab)

    def _discard(self, instance: BrowserInstance, tab: Tab) -> None:
        async def close() -> None:
            try:
                await asyncio.wait_for(tab.close(), _CLOSE_SECONDS)
            except TimeoutError:
                instance.lose("stopped closing tabs")

        self._later(close())
        if tab.is_bulky:
            self._collect_soon()

    def _collect_soon(self) -> None:
        def collect() -> None:
            self._collecting = None
            give_back_memory()

        self._collecting = self._collecting or asyncio.get_running_loop().call_later(_COLLECT_SECONDS, collect)

    def _lost(self, instance: BrowserInstance) -> None:
        if instance is self._current:
            self._current = None
            self.restarts += 1
        if not instance.leases:
            self._retire(instance)

    def _returned(self, instance: BrowserInstance) -> None:
        if not instance.leases and instance is self._current:
            self._idle_timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._retire, instance)
        elif not instance.leases:
            self._retire(instance)

    def _retire(self, instance: BrowserInstance) -> None:
        if instance is self._current:
            self._current = None
            if self._idle_timer:
                self._idle_timer.cancel()
        if instance in self._instances:
            self._instances.remove(instance)
            self._later(instance.close())
            self._collect_soon()

    def _later(self, chore: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
