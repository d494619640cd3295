"""Sends a monitor's headers, basic auth and cookies to its own origin and nowhere else.

Playwright's ways of adding headers follow redirects to other origins. Here, each request and redirect is
intercepted, and gets the headers only if it goes to the monitor's origin.
"""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, CDPSession, Error, Route

from browserwatch.model.monitor import Monitor
from browserwatch.model.urls import origin


class Credentials:
    """Adds one monitor's credentials to the requests of one tab."""

    def __init__(self, context: BrowserContext, session: CDPSession, monitor: Monitor) -> None:
        self._context, self._session = context, session
        self._origin, self._cookies, self._headers = origin(monitor.url), monitor.cookies, monitor.own_headers
        self._host = urlsplit(self._origin).hostname

    async def install(self) -> None:
        """Sets the cookies and starts intercepting. Call it before the tab navigates."""
        # In the jar, the page's scripts can see the cookies too.
        await self._context.add_cookies(
            [{"name": name, "value": value, "url": f"{self._origin}/"} for name, value in self._cookies.items()]
        )
        self._session.on("Fetch.requestPaused", self._on_request)
        await self._session.send("Fetch.enable", {"patterns": [{"urlPattern": f"*://*{self._host}*"}]})
        # A service worker's requests can't be intercepted hop by hop, so they get no credentials. The page's own
        # requests go past the worker, or they would become its requests.
        await self._session.send("Network.setBypassServiceWorker", {"bypass": True})
        await self._context.route("**/*", self._on_route)

    async def _on_route(self, route: Route) -> None:
        request = route.request
        with suppress(Error):
            worker, headers = request.service_worker, None
            if worker and self._cookies:
                await self._move_cookies_to_header()
            # The browser follows no redirect for a worker's own script, so its headers stay at home.
            is_worker_script = worker and request.url == worker.url and request.resource_type == "script"
            if is_worker_script and origin(request.url) == self._origin:
                headers = request.headers | self._headers
            await route.fallback(headers=headers)

    async def _on_request(self, paused: dict[str, Any]) -> None:
        request, changes = paused["request"], {}
        with suppress(Error):  # the tab may close meanwhile
            if origin(request["url"]) == self._origin:
                merged = {
                    name.lower(): (name, value) for name, value in [*request["headers"].items(), *self._headers.items()]
                }
                changes = {"headers": [{"name": name, "value": value} for name, value in merged.values()]}
            elif self._cookies and urlsplit(request["url"]).hostname == self._host:
                await self._move_cookies_to_header()
            await self._session.send("Fetch.continueRequest", {"requestId": paused["requestId"], **changes})

    async def _move_cookies_to_header(self) -> None:
        """Sends the cookies as a header from now on, because the jar doesn't tell a host's ports and schemes apart."""
        self._headers = self._headers | {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self._cookies.items())
        }
        for name in self._cookies:
            await self._session.send("Network.deleteCookies", {"name": name, "url": f"{self._origin}/"})
