"""Makes some of a page's requests fail, to show that its values don't need them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from playwright.async_api import Error

from browserwatch.engines.browser.page.tab import Tab


async def withhold(tab: Tab, patterns: Sequence[str]) -> None:
    """Fails the requests whose addresses match, for the rest of the tab's life."""
    # A session of its own, as the tab's may be pausing requests to add credentials. Playwright's routing would pause
    # every request, which costs much more.
    session = await tab.context.new_cdp_session(tab.page)

    async def fail(paused: dict[str, Any]) -> None:
        with suppress(Error):  # the tab may close meanwhile
            await session.send(
                "Fetch.failRequest", {"requestId": paused["requestId"], "errorReason": "BlockedByClient"}
            )

    session.on("Fetch.requestPaused", fail)
    await session.send("Fetch.enable", {"patterns": [{"urlPattern": pattern} for pattern in patterns]})
