"""Asks about a page that has been read and is still open in its tab."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path
from typing import TypeVar

from playwright.async_api import Error

from browserwatch.engines.browser.page.isolated_world import DocumentGone
from browserwatch.engines.browser.page.observe import observe
from browserwatch.engines.browser.page.queries import question
from browserwatch.engines.browser.page.visit import Visit
from browserwatch.engines.browser.survey.nodes import Fragment, Survey
from browserwatch.engines.browser.survey.take import SURVEY_SCRIPTS, parse_node
from browserwatch.engines.outcomes import values_of
from browserwatch.model.errors import Failure, ReadError
from browserwatch.model.monitor import Monitor
from browserwatch.model.values import Values

MAX_NODES = 30_000
_JS = Path(__file__).with_name("js")
_SCRIPTS = (*SURVEY_SCRIPTS, _JS / "fragments.js", _JS / "detailed_survey.js")
_INSPECTION_SECONDS = 30

T = TypeVar("T")


def shows_page(visit: Visit) -> bool:
    """Returns False if the address gave a download, a feed or the like, or nothing at all."""
    return bool(visit.tab.traffic.document and visit.settler.latest and visit.shows_html)


async def detailed_survey(
    visit: Visit, monitor: Monitor, frame: str | None = None, most: int = MAX_NODES, fragments: bool = False
) -> Survey:
    """Surveys the page, or one iframe in it. With `fragments`, it also tells where each value's text comes from."""
    world = await visit.tab.frame_world(frame) if frame else visit.tab.world
    if world is None:
        return Survey()
    seen = await world.call("detailedSurvey", question(monitor, frame), most, fragments, using=_SCRIPTS)
    return Survey(
        [parse_node(node) for node in seen["nodes"]],
        {name: [Fragment(**one) for one in some] for name, some in seen["fragments"].items()},
        seen["height"],
    )


async def read_now(visit: Visit, monitor: Monitor) -> Values | Failure:
    """Reads another monitor's values from the page as it stands. None of them may lie in a frame."""
    seen = await observe(visit.tab, {None: {monitor.name: question(monitor)}})
    return await values_of(monitor, [seen.answers[None][monitor.name]], None)


async def with_time_limit(act: Awaitable[T | Failure]) -> T | Failure:
    """Awaits work on a page that is past its own deadline, and turns browser errors into a Failure."""
    try:
        return await asyncio.wait_for(act, _INSPECTION_SECONDS)
    except TimeoutError:
        return Failure("timeout", "The page froze after it had loaded. Try again, or set `javascript: false`.")
    except (DocumentGone, Error):
        return Failure("browser", "The page went away while it was being looked at. Try again.")
    except ReadError as error:
        return error.failure
