"""Renders a page for the picker."""

from dataclasses import replace
from functools import partial

from playwright.async_api import FloatRect

from browserwatch.authoring.inspection import detailed_survey, frame_surveys, scroll_through, shows_page
from browserwatch.authoring.page_loader import PageLoader
from browserwatch.authoring.picker.page_map import PageMap, in_frame, pickables, placed_in, without_secrets
from browserwatch.engines.browser.page.redaction import redacted_screenshot
from browserwatch.engines.browser.page.visit import Visit
from browserwatch.engines.sandbox.threads import run_for_request
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading

MAX_HEIGHT = 8000
_MAX_NODES, _MAX_FRAME_NODES = 12_000, 1500
_NO_PICTURE = (
    "The page is not shown, because its secrets could not be covered for certain. It keeps moving, or is very large. "
    "Add a value and type its selector."
)


async def page_map(loader: PageLoader, monitor: Monitor) -> PageMap | Failure:
    """Returns the page's map, also when the monitor's values aren't found. Its reading then says why."""

    async def draw(visit: Visit, reading: Reading) -> PageMap | Failure:
        if not shows_page(visit):
            said = "This is a document, with no page to point at. Watch all its text, or add a value and narrow it."
            return Failure("unsupported", said)
        await scroll_through(visit, monitor)
        survey = await detailed_survey(visit, monitor, most=_MAX_NODES)
        frames = await frame_surveys(visit, monitor, survey, _MAX_FRAME_NODES)
        width, height = monitor.viewport.width, min(survey.height, MAX_HEIGHT)
        clip: FloatRect = {"x": 0, "y": 0, "width": width, "height": height}
        capture = partial(visit.tab.page.screenshot, type="jpeg", quality=75, full_page=True, clip=clip)
        if not (taken := await redacted_screenshot(visit.tab.page, visit.tab.session, loader.secrets, capture)):
            return Failure("unsupported", _NO_PICTURE)
        masked = await run_for_request(without_secrets, survey, loader.secrets, taken.covers)
        nodes = await run_for_request(pickables, masked, width, height)
        for frame, inside in frames:
            if any(node.selector == frame.selector for node in nodes):  # or its selector holds a secret
                masked = await run_for_request(without_secrets, placed_in(frame, inside), loader.secrets, taken.covers)
                nodes += in_frame(frame, await run_for_request(pickables, masked, width, height))
        shown = replace(loader.secrets.mask_reading(reading), picture=None, session=None)
        return PageMap(taken.image, width, height, nodes, shown)

    return await loader.inspect(monitor, draw)
