"""Lends tabs. Chromium starts when needed, is replaced when it dies or has done its share, and stops when idle."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import Browser, Playwright

from browserwatch.core.monitor import Monitor
from browserwatch.core.settings import BrowserSettings
from browserwatch.reading.chromium import Launcher, NoBrowser, start_driver
from browserwatch.reading.tab import Tab, kind_of_tab

log = logging.getLogger(__name__)

IDLE_SECONDS = 20.0
PAGES_PER_GENERATION = 2000
_OPEN_SECONDS, _WIPE_SECONDS, _CLOSE_SECONDS = 60, 2, 10


class BrowserLost(Exception):
    """The browser or its driver died or froze, which is not held against the page."""


@dataclass(eq=False)
class _Generation:
    """One Playwright driver, with a browser that loads images and one that doesn't. Each starts on first use."""

    launcher: Launcher
    driver: asyncio.Task[Playwright] = field(default_factory=lambda: asyncio.create_task(start_driver()))
    browsers: dict[bool, asyncio.Task[Browser]] = field(default_factory=dict)
    resting: list[tuple[object, Tab]] = field(default_factory=list)
    lent: int = 0
    pages: int = 0

    async def browser(self, lean: bool) -> Browser:
        if lean not in self.browsers:
            self.browsers[lean] = asyncio.create_task(self._launch(lean))
        return await asyncio.shield(self.browsers[lean])

    async def _launch(self, lean: bool) -> Browser:
        return await self.launcher.launch(await self.driver, lean)

    async def is_alive(self) -> bool:
        try:
            async with asyncio.timeout(_CLOSE_SECONDS):
                for launching in self.browsers.values():
                    session = await (await asyncio.shield(launching)).new_browser_cdp_session()
                    await session.detach()
        except Exception:  # a dead driver raises a bare Exception
            return False
        return True

    async def close(self) -> None:
        for launching in self.browsers.values():
            launching.cancel()
        await asyncio.gather(*self.browsers.values(), return_exceptions=True)
        with suppress(Exception):
            # The driver closes its browsers, and removes their profiles, as it stops.
            await asyncio.wait_for((await self.driver).stop(), _CLOSE_SECONDS)


class Pool:
    def __init__(self, settings: BrowserSettings, most_tabs: int) -> None:
        self._launcher = Launcher(settings)
        self._most_tabs = most_tabs
        # Shortcuts rest on flags that only a browser started here is known to have.
        self.takes_shortcuts = settings.endpoint is None
        self._current: _Generation | None = None
        self._idle_timer: asyncio.TimerHandle | None = None
        self._chores = set[asyncio.Task[None]]()
        self._in_use = set[Tab]()
        self.restarts = 0

    @asynccontextmanager
    async def tab(
        self, monitor: Monitor, session: str | None = None, lean: bool = False, fresh: bool = False
    ) -> AsyncIterator[Tab]:
        if self._idle_timer:
            self._idle_timer.cancel()
        generation = self._current = self._current or _Generation(self._launcher)
        generation.lent += 1
        generation.pages += 1
        if generation.pages >= PAGES_PER_GENERATION:
            self._current = None
            # A slow page may keep it open a while beside its successor, so it sheds what it no longer needs.
            while generation.resting:
                self._later(generation.resting.pop()[1].close())
        kind = None if fresh or not self.takes_shortcuts else kind_of_tab(monitor)
        tab = None
        try:
            tab = (kind and self._warm(generation, (lean, kind), monitor.host)) or None
            if tab is None:
                browser = await generation.browser(lean)
                async with asyncio.timeout(_OPEN_SECONDS):
                    tab = await Tab.open(browser, monitor, session, full_size=not kind)
            self._in_use.add(tab)
            try:
                yield tab
            finally:
                self._in_use.remove(tab)
            if kind and await self._wiped(tab) and generation is self._current:
                generation.resting.append(((lean, kind), tab))
                tab = None
        except NoBrowser:
            if generation is self._current:
                self._current = None  # so that a later check tries again
            raise
        except Exception as error:
            if not await generation.is_alive():
                self._lose(generation)
                raise BrowserLost from error
            raise
        finally:
            if tab:
                self._later(tab.close())
            self._returned(generation)

    def stalled(self) -> int:
        return sum(tab.traffic.is_stalled() for tab in self._in_use)

    def warm_up(self) -> None:
        """Starts the driver, which takes longer than Chromium does."""
        self._current = self._current or _Generation(self._launcher)

    async def close(self) -> None:
        self._retire()
        await asyncio.gather(*self._chores, return_exceptions=True)

    def _warm(self, generation: _Generation, kind: object, host: str) -> Tab | None:
        """Best is a tab that last showed the same host, whose scripts are still compiled."""
        fitting = [entry for entry in generation.resting if entry[0] == kind]
        entry = next((entry for entry in fitting if entry[1].host == host), fitting[0] if fitting else None)
        if entry:
            generation.resting.remove(entry)
            return entry[1]
        if generation.resting and generation.lent + len(generation.resting) > self._most_tabs:
            self._later(generation.resting.pop(0)[1].close())
        return None

    async def _wiped(self, tab: Tab) -> bool:
        try:
            return await asyncio.wait_for(tab.wipe(), _WIPE_SECONDS)
        except TimeoutError:
            return False

    def _lose(self, generation: _Generation) -> None:
        if generation is self._current:
            log.warning("The browser stopped answering. Starting another.")
            self._current = None
            self.restarts += 1

    def _returned(self, generation: _Generation) -> None:
        generation.lent -= 1
        if generation.lent == 0 and generation is self._current:
            self._idle_timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._retire)
        elif generation.lent == 0:
            self._later(generation.close())

    def _retire(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        generation, self._current = self._current, None
        if generation and generation.lent == 0:
            self._later(generation.close())

    def _later(self, chore: Coroutine[Any, Any, None]) -> None:
        async def bounded() -> None:
            with suppress(Exception):
                await asyncio.wait_for(chore, 2 * _CLOSE_SECONDS)

        task = asyncio.create_task(bounded())
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
