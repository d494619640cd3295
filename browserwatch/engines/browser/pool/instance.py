"""One Playwright driver and its browsers, from their start to their end, and whether they can still be trusted."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic

from playwright.async_api import Browser, CDPSession

from browserwatch.engines.browser import browser_errors
from browserwatch.engines.browser.browser_errors import BrowserError
from browserwatch.engines.browser.page.tab import Tab
from browserwatch.engines.browser.pool.launcher import Launcher, NoBrowser, start_driver
from browserwatch.engines.browser.pool.processes import ProcessGroup, sweep
from browserwatch.engines.browser.pool.watchdog import Watchdog

log = logging.getLogger(__name__)

FROZEN_SECONDS = 15.0
_ROUND_SECONDS = 1.0
# The browser is asked for a sign of life only while a visit has lasted this long.
_LONG_VISIT_SECONDS = 2.0
_PROMPT_SECONDS = 1.0
_MAX_HELD_ROUNDS = 3
_STOP_SECONDS = 3
_CRASH_NEWS_SECONDS = 5


@dataclass(eq=False)
class TabLease:
    """One attempt at a visit."""

    scope: asyncio.Timeout
    lag_before: float
    began: float = field(default_factory=monotonic)
    tab: Tab | None = None
    browser_error: BrowserError | None = None
    held_rounds: int = 0

    def cut_short(self, browser_error: BrowserError) -> None:
        self.browser_error = self.browser_error or browser_error
        self.allow(0)

    def allow(self, seconds: float) -> None:
        with suppress(RuntimeError):  # it has already ended
            self.scope.reschedule(asyncio.get_running_loop().time() + (0 if self.browser_error else seconds))


class BrowserInstance:
    """It has a browser that loads images and one that doesn't. Each starts on first use."""

    def __init__(self, launcher: Launcher, on_lost: Callable[["BrowserInstance"], None] = lambda _: None) -> None:
        self._launcher, self._on_lost = launcher, on_lost
        try:
            self._processes = ProcessGroup()
        except OSError as error:
            raise NoBrowser(f"The browser has no temporary folder: {error}. Make room, or set TMPDIR.") from None
        self._watchdog = Watchdog(self._processes, self.lose, self._swamped)
        self._driver = asyncio.create_task(start_driver(self._processes.folder))
        self._browsers: dict[bool, asyncio.Task[Browser]] = {}
        self._sessions: list[CDPSession] = []
        self._sweeping = asyncio.create_task(asyncio.to_thread(sweep))
        self._watching = asyncio.create_task(self._watch())
        self._asking: asyncio.Task[None] | None = None
        self._is_over = False
        self.loss: BrowserError | None = None
        # All the time for which the browser has kept its pages waiting.
        self.lag = 0.0
        self.leases = set[TabLease]()
        self.resting: list[tuple[object, Tab]] = []
        self.pages = 0

    @property
    def was_strained(self) -> bool:
        return self._watchdog.was_strained or self.lag > _PROMPT_SECONDS

    async def browser(self, lean: bool) -> Browser:
        if lean not in self._browsers:
            self._browsers[lean] = asyncio.create_task(self._launch(lean))
        return await asyncio.shield(self._browsers[lean])

    def adopt(self, tab: Tab) -> None:
        """A new tab has a new process."""
        self._processes.find_members()
        tab.explain_crash = lambda: self._crash(tab)

    async def vouch(self, lease: TabLease, allowed: float) -> None:
        """Raises a Setback if what the visit came to may be the browser's doing. A clean one costs no round trip."""
        tab = lease.tab
        self._watchdog.check_vitals()
        if not self.loss and not (tab and tab.wipeable and not tab.traffic.open):
            self._watchdog.check_states()
            await asyncio.shield(self._ask())
        if browser_error := lease.browser_error or self.loss:
            raise browser_error
        if tab and not tab.wipeable and monotonic() - tab.began > allowed * 0.8:
            if self._watchdog.frozen_at > lease.began:
                raise browser_errors.tab_crashed()
            if tab.is_held or (tab.uses > 1 and tab.has_frozen(allowed)):
                raise browser_errors.tab_occupied()
            if self.lag - lease.lag_before > allowed / 3:
                raise browser_errors.browser_swamped()

    def lose(self, how: str, browser_error: BrowserError | None = None) -> None:
        if self._is_over:
            return
        log.warning("The browser %s. The checks under way start again in another.", how)
        self._is_over, self.loss = True, browser_error or browser_errors.browser_lost()
        self._processes.kill()
        for lease in self.leases:
            lease.cut_short(self.loss)
        self._on_lost(self)

    async def close(self) -> None:
        """Leaves no process and no file, whatever state they are in."""
        self._is_over = True
        tasks = [self._watching, *self._browsers.values(), *filter(None, [self._asking])]
        try:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self._stop_driver()
        finally:
            self._processes.kill()
            await asyncio.to_thread(self._processes.remove)
        await self._stop_driver()  # one that had to be killed still has its pipes to close
        self._driver.cancel()
        await self._sweeping

    async def _stop_driver(self) -> None:
        with suppress(Exception):
            async with asyncio.timeout(_STOP_SECONDS):
                await (await asyncio.shield(self._driver)).stop()

    async def _launch(self, lean: bool) -> Browser:
        browser = await self._launcher.launch(await asyncio.shield(self._driver), lean, self._processes.flag)
        browser.on("disconnected", lambda _: self.lose("died"))
        self._sessions.append(await browser.new_browser_cdp_session())
        return browser

    async def _watch(self) -> None:
        round_at = monotonic()
        while not self._is_over:
            await asyncio.sleep(self._watchdog.check_memory())
            if (now := monotonic()) - round_at < _ROUND_SECONDS:
                continue
            round_at = now
            self._watchdog.check_states()
            for lease in self.leases:
                if now - lease.began > _LONG_VISIT_SECONDS:
                    self._ask()
                lease.held_rounds = lease.held_rounds + 1 if lease.tab and lease.tab.is_held else 0
                if lease.held_rounds >= _MAX_HELD_ROUNDS:
                    lease.cut_short(browser_errors.tab_occupied())

    def _ask(self) -> asyncio.Task[None]:
        if self._asking is None or self._asking.done():
            self._asking = asyncio.create_task(self._await_answer())
        return self._asking

    async def _await_answer(self) -> None:
        """The question passes through the driver, the browser and its network service."""
        began = monotonic()
        try:
            async with asyncio.timeout(FROZEN_SECONDS):
                for session in self._sessions:
                    await session.send("Storage.getCookies")
        except TimeoutError:
            self.lose("stopped answering")
        except Exception:  # a dead driver raises a bare Exception
            self.lose("died")
        self.lag += max(0.0, monotonic() - began - _PROMPT_SECONDS)

    def _swamped(self, how: str) -> None:
        self.lose(how, browser_errors.browser_swamped())

    def _crash(self, tab: Tab) -> BrowserError:
        if monotonic() - self._watchdog.too_large_at < _CRASH_NEWS_SECONDS:
            return browser_errors.too_much_memory(self._watchdog.bytes_per_page, is_new_tab=tab.uses <= 1)
        return browser_errors.tab_crashed()
