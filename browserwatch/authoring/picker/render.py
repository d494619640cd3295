"""Renders a page for the picker."""

from dataclasses import replace

from browserwatch.authoring.inspection import detailed_survey, shows_page
from browserwatch.authoring.page_loader import PageLoader
from browserwatch.authoring.picker.page_map import PageMap, pickables
from browserwatch.engines.browser.page.visit import Visit
from browserwatch.engines.sandbox.threads import run_for_request
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading

MAX_HEIGHT = 8000
_MAX_NODES = 12_000


async def page_map(loader: PageLoader, monitor: Monitor) -> PageMap | Failure:
    """Returns the page's map, also when the monitor's values aren't found. Its reading then says why."""

    async def draw(visit: Visit, reading: Reading) -> PageMap | Failure:
        if not shows_page(visit):
            said = "This is a document, with no page to point at. Watch all its text, or add a value and narrow it."
            return Failure("unsupported", said)
        survey = await detailed_survey(visit, monitor, most=_MAX_NODES)
        width, height = monitor.viewport.width, min(survey.height, MAX_HEIGHT)
        picture = await visit.tab.page.screenshot(
            type="jpeg", quality=75, full_page=True, clip={"x": 0, "y": 0, "width": width, "height": height}
        )
        nodes = await run_for_request(pickables, survey.masked(loader.secrets), width, height)
        shown = replace(loader.secrets.mask_reading(reading), picture=None, session=None)
        return PageMap(picture, width, height, nodes, shown)

    return await loader.inspect(monitor, draw)
