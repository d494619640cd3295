"""The way in to this package. Playwright and the HTTP client are each imported only if a monitor needs them."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeVar

from browserwatch.engines.browser.page.queries import frames_of
from browserwatch.engines.browser.pool.capacity import page_limits
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Plan, Reading
from browserwatch.model.steps import Login

if TYPE_CHECKING:
    from browserwatch.engines.browser.page.tab import Tab
    from browserwatch.engines.browser.page.visit import Visit
    from browserwatch.engines.browser.pool.pool import Pool
    from browserwatch.engines.documents import Document
    from browserwatch.engines.http.client import HttpClient

T = TypeVar("T")


class Reader:
    def __init__(self, settings: BrowserSettings) -> None:
        self._settings = settings
        # A number that the operator sets is a firm limit.
        self.pages_at_once, self._most_open = (settings.concurrency,) * 2 if settings.concurrency else page_limits()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for started in (self.__dict__.get("_pool"), self.__dict__.get("_client")):
            if started:
                await started.close()

    @property
    def browser_restarts(self) -> int:
        return self._pool.restarts if "_pool" in self.__dict__ else 0

    def spare_turns(self) -> int:
        """A page that waits for a slow server uses no processor, so another may open while memory allows."""
        return min(self._pool.stalled(), self._most_open - self.pages_at_once) if "_pool" in self.__dict__ else 0

    async def expect(self, monitors: list[Monitor]) -> None:
        """Lets the browser's driver start while the caller is still getting ready."""
        if any(monitor.engine == "browser" for monitor in monitors):
            self._pool.warm_up()
            await asyncio.sleep(0.005)

    async def read(
        self, monitors: list[Monitor], plans: list[Plan], login: Login | None = None
    ) -> list[Reading] | Failure:
        """A reading for each monitor, or why there is no browser. The monitors share one loading of their page."""
        if monitors[0].engine == "http":
            from browserwatch.engines.http.engine import fetch_readings

            return await fetch_readings(self._client, monitors, plans)
        from browserwatch.engines.browser.rendering import Rendering

        async def render(visit: Visit) -> list[Reading]:
            return await Rendering(visit, monitors, plans, login, self._download).run()

        most_careful = replace(min(plans, key=lambda plan: plan.pace), lean=all(plan.lean for plan in plans))
        return await self._visit(monitors, most_careful, render)

    async def sign_in(self, monitor: Monitor, login: Login) -> str | Failure:
        """In a browser set up as for that monitor."""
        from browserwatch.engines.browser.sign_in import sign_in

        as_login = monitor.model_copy(update={"steps": login.steps, "timeout": login.timeout})
        return await self._visit([as_login], Plan(), lambda visit: sign_in(visit, login))

    async def inspect(
        self, monitor: Monitor, plan: Plan, login: Login | None, act: Callable[[Visit, Reading], Awaitable[T]]
    ) -> T | Failure:
        """Reads the page as a check would and then, whatever came of that, hands the open tab to `act`."""
        from browserwatch.engines.browser.rendering import Rendering

        async def render(visit: Visit) -> T:
            [reading] = await Rendering(visit, [monitor], [plan], login, self._download).run()
            return await act(visit, reading)

        return await self._visit([monitor], plan, render, fresh=True)

    async def _visit(
        self, monitors: list[Monitor], plan: Plan, act: Callable[[Visit], Awaitable[T]], fresh: bool = False
    ) -> T | Failure:
        from browserwatch.engines.browser.page.visit import Visit

        monitor = monitors[0]
        if not self._pool.takes_shortcuts:
            plan = replace(plan, lean=False)

        def in_tab(tab: Tab) -> Awaitable[T]:
            tab.begin(monitor.url, any(map(frames_of, monitors)))
            return act(Visit(tab, monitor, plan))

        return await self._pool.visit(monitor, plan, fresh, in_tab)

    async def _download(self, monitor: Monitor, url: str, cookies: Sequence[tuple[str, str]]) -> Document:
        return await self._client.fetch(monitor, url, {}, cookies)

    @cached_property
    def _pool(self) -> Pool:
        from browserwatch.engines.browser.pool.pool import Pool

        return Pool(self._settings, min(self._most_open, self.pages_at_once * 3 // 2))

    @cached_property
    def _client(self) -> HttpClient:
        from browserwatch.engines.http.client import HttpClient

        return HttpClient()
