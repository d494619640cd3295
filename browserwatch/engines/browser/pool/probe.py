"""Starts Chromium as a check would, and has it draw a page that needs no network."""

import asyncio
from dataclasses import dataclass

from playwright.async_api import Error

from browserwatch.engines.browser.pool.instance import BrowserInstance
from browserwatch.engines.browser.pool.launcher import Launcher, NoBrowser
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.model.text import one_line

_PAGE = "<span id=word></span><script>word.textContent = 'browserwatch'</script>"
_DRAWING_SECONDS = 60


@dataclass(frozen=True)
class BrowserProbe:
    """What a trial run found out about the browser."""

    version: str
    executable: str | None
    sandboxed: bool
    has_fonts: bool


async def try_browser(settings: BrowserSettings) -> BrowserProbe:
    """Returns what it found out. Raises NoBrowser, whose message names the fix, if the browser doesn't work."""
    launcher = Launcher(settings)
    instance = BrowserInstance(launcher)
    try:
        browser = await instance.browser()
        async with asyncio.timeout(_DRAWING_SECONDS):
            page = await browser.new_page()
            await page.set_content(_PAGE)
            height = await page.evaluate("word.getBoundingClientRect().height")
    except (Error, TimeoutError) as error:
        raise NoBrowser(
            f"Chromium started, but could not draw a page: {one_line(str(error), 200) or 'it hung'}. "
            "Give it more memory, or name another in `browser.executable`."
        ) from None
    finally:
        await instance.close()
    return BrowserProbe(browser.version, launcher.executable, launcher.sandboxed, height > 0)
