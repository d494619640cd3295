"""Draws the picture that `screenshot` gives: the page, its values outlined, under a legend of what was read."""

import asyncio
import base64
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
from playwright.async_api import Error, FloatRect

from browserwatch.engines.browser.page.isolated_world import DocumentGone
from browserwatch.engines.browser.page.queries import frames_of, question
from browserwatch.engines.browser.page.redaction import redacted_screenshot
from browserwatch.engines.browser.page.visit import Visit
from browserwatch.model.errors import Failure, ReadError
from browserwatch.model.readings import Reading, SignIn
from browserwatch.model.secrets import Secrets
from browserwatch.model.text import one_line
from browserwatch.model.values import show

_MAX_HEIGHT = 12_000
_SECONDS = 15
_SCRIPTS = ("lookalikes", Path(__file__).with_name("js") / "outlines.js")


async def annotate(visit: Visit, reading: Reading, secrets: Secrets) -> bytes:
    """Returns the PNG. The marks are drawn over a screenshot in a separate page, out of the watched page's reach."""
    tab = visit.tab
    boxes: list[dict[str, Any]] = []
    picture, is_withheld = None, False
    if tab.traffic.document and visit.settler.latest and visit.shows_html:
        with suppress(TimeoutError, Error, DocumentGone):
            async with asyncio.timeout(_SECONDS):
                boxes, picture = await _boxes(visit), await _whole_page(visit, secrets)
                is_withheld = picture is None

    encoded = base64.b64encode(picture or b"").decode()
    return await _with_legend(visit, reading, secrets, encoded and f"image/png;base64,{encoded}", boxes, is_withheld)


async def annotate_sign_in(visit: Visit, attempt: SignIn, failure: Failure, secrets: Secrets) -> bytes:
    """Returns the PNG of the page on which a login failed, from the picture that was kept of it."""
    picture = attempt.picture and f"image/jpeg;base64,{attempt.picture}"
    return await _with_legend(visit, Reading(attempt.url, failure=failure), secrets, picture, [], False)


async def _with_legend(
    visit: Visit, reading: Reading, secrets: Secrets, picture: str, boxes: list[dict[str, Any]], is_withheld: bool
) -> bytes:
    """`picture` is a data URL without its scheme, or empty."""
    monitor, tab = visit.monitor, visit.tab
    template = jinja2.Template(Path(__file__).with_name("annotation.html").read_text(encoding="utf-8"), autoescape=True)
    legend = [
        (
            name,
            secrets.mask_page_text(
                spec.rows or spec.select or spec.product or spec.json_path or spec.regex or "the whole page"
            ),
            one_line(show(secrets.mask_value(reading.values[name])).replace("\n", " ⏎ "), 200)
            if reading.values
            else None,
        )
        for name, spec in monitor.values.items()
    ]
    html = template.render(
        title=secrets.mask_page_text(monitor.title or monitor.name),
        url=secrets.mask(reading.url),
        reason=reading.failure and reading.failure.reason,
        message=reading.failure and secrets.mask(reading.failure.message),
        legend=legend,
        boxes=[box | {"label": secrets.mask_page_text(box["label"])} for box in boxes],
        is_withheld=is_withheld,
        picture=picture,
    )
    assert tab.context.browser
    page = await tab.context.browser.new_page(viewport={"width": monitor.viewport.width, "height": 100})
    try:
        await page.set_content(html)
        return await page.screenshot(full_page=True)
    finally:
        await page.close()


async def _boxes(visit: Visit) -> list[dict[str, Any]]:
    tab, boxes = visit.tab, []
    with suppress(ReadError):  # a selector that isn't valid, as the legend says
        boxes += await tab.world.call("outlines", question(visit.monitor), using=_SCRIPTS)
        for frame in frames_of(visit.monitor):
            if world := await tab.frame_world(frame):
                corner = await tab.world.call("frameCorner", frame, using=_SCRIPTS)
                inside = await world.call("outlines", question(visit.monitor, frame), using=_SCRIPTS)
                boxes += [box | {"x": box["x"] + corner["x"], "y": box["y"] + corner["y"]} for box in inside]
    return [box for box in boxes if box["width"] and box["height"]]


async def _whole_page(visit: Visit, secrets: Secrets) -> bytes | None:
    tab = visit.tab
    clip: FloatRect = {"x": 0, "y": 0, "width": visit.monitor.viewport.width, "height": _MAX_HEIGHT}
    capture = partial(tab.page.screenshot, full_page=True, clip=clip)
    taken = await redacted_screenshot(tab.page, tab.session, secrets, capture)
    return taken.image if taken else None
