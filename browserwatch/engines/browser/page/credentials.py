"""Sends a monitor's headers, basic auth and cookies to its own origin and nowhere else.

Playwright's ways of adding headers follow redirects to other origins. Here, every hop is asked about.
"""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, CDPSession, Error

from browserwatch.model.monitor import Monitor
from browserwatch.model.urls import origin


class Credentials:
    def __init__(self, context: BrowserContext, session: CDPSession, monitor: Monitor) -> None:
        self._context, self._session = context, session
        self._home, self._cookies, self._headers = origin(monitor.url), monitor.cookies, monitor.own_headers
        self._host = urlsplit(self._home).hostname

    async def install(self) -> None:
        # In the jar, the page's scripts can see the cookies too.
        await self._context.add_cookies(
            [{"name": name, "value": value, "url": f"{self._home}/"} for name, value in self._cookies.items()]
        )
        self._session.on("Fetch.requestPaused", self._on_request)
        await self._session.send("Fetch.enable", {"patterns": [{"urlPattern": f"*://*{self._host}*"}]})

    async def _on_request(self, paused: dict[str, Any]) -> None:
        request, changes = paused["request"], {}
        with suppress(Error):  # the tab may close meanwhile
            if origin(request["url"]) == self._home:
                merged = {
                    name.lower(): (name, value) for name, value in [*request["headers"].items(), *self._headers.items()]
                }
                changes = {"headers": [{"name": name, "value": value} for name, value in merged.values()]}
            elif self._cookies and urlsplit(request["url"]).hostname == self._host:
                await self._take_cookies_from_jar()
            await self._session.send("Fetch.continueRequest", {"requestId": paused["requestId"], **changes})

    async def _take_cookies_from_jar(self) -> None:
        """The jar doesn't tell a host's ports and schemes apart, so from here on they go home as a header."""
        self._headers = self._headers | {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self._cookies.items())
        }
        for name in self._cookies:
            await self._session.send("Network.deleteCookies", {"name": name, "url": f"{self._home}/"})
