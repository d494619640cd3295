"""Starts Chromium as a check would, and has it draw a page that needs no network."""

import asyncio
from dataclasses import dataclass

from playwright.async_api import Error

from browserwatch.core.settings import BrowserSettings
from browserwatch.core.text import one_line
from browserwatch.reading.chromium import Launcher, NoBrowser, find_executable
from browserwatch.reading.generation import Generation

_PAGE = "<span id=word></span><script>word.textContent = 'browserwatch'</script>"
_DRAWING_SECONDS = 60


@dataclass(frozen=True)
class Trial:
    version: str
    executable: str | None
    sandboxed: bool
    has_fonts: bool


async def try_browser(settings: BrowserSettings) -> Trial:
    """Raises NoBrowser, with the fix."""
    launcher = Launcher(settings)
    generation = Generation(launcher)
    try:
        browser = await generation.browser(lean=False)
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
        await generation.close()
    executable = None if settings.endpoint else find_executable(settings)
    return Trial(browser.version, executable, launcher.sandboxed, height > 0)
