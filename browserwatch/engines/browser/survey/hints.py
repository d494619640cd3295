"""Adds to a `not_found` failure a hint on where the value may now be. The check still fails."""

import asyncio
import pickle
from contextlib import suppress
from textwrap import shorten
from time import monotonic

from playwright.async_api import Error

from browserwatch.engines.browser.page.isolated_world import DocumentGone
from browserwatch.engines.browser.page.visit import Visit
from browserwatch.engines.browser.survey.suggestions import suggest_nodes
from browserwatch.engines.browser.survey.take import take_survey
from browserwatch.engines.sandbox.run import run_limited
from browserwatch.model.errors import Failure, ReadError, Unmatched
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Plan
from browserwatch.model.text import one_line
from browserwatch.model.value_spec import ValueSpec

_SECONDS = 5.0


async def with_hint(visit: Visit, monitor: Monitor, plan: Plan, failure: Failure) -> Failure:
    """Returns the failure, with a hint if a selector matched nothing and a likely node is found in time."""
    if not isinstance(failure, Unmatched):
        return failure
    # It gives up well before the deadline, which would turn the failure into a timeout.
    with suppress(TimeoutError, DocumentGone, ReadError, Error):
        async with asyncio.timeout(min(_SECONDS, (visit.deadline - monotonic()) * 0.6)):
            if hint := await _suggest_selector(visit, monitor, plan, failure) or await _lookalikes(
                visit, failure.selector
            ):
                return Failure(failure.reason, f"{failure.message} {hint}")
    return failure


async def _suggest_selector(visit: Visit, monitor: Monitor, plan: Plan, failure: Unmatched) -> str | None:
    spec, last = monitor.values.get(failure.value), (plan.baseline or {}).get(failure.value)
    if spec is None or last is None or not _is_one_text(spec):
        return None
    survey = await take_survey(visit, monitor, spec.frame)
    arguments = survey, failure.value, spec, monitor.ignore, last
    found = await run_limited(monitor, suggest_nodes, *arguments, size=len(pickle.dumps(survey)))
    indexes = " or ".join(f"{one.selector!r} (showing {_shortened(one.text)!r})" for one in found)
    return f"The value may now be in {indexes}." if found else None


def _shortened(text: str) -> str:
    """Shortens the text between words, since half a secret would escape being masked."""
    return shorten(text, 60, placeholder="…", break_on_hyphens=False, break_long_words=False)


def _is_one_text(spec: ValueSpec) -> bool:
    """Returns whether a single node's visible text could give the value."""
    return spec.type in ("text", "number") and spec.source == "text" and not (spec.rows or spec.attribute or spec.nth)


async def _lookalikes(visit: Visit, selector: str) -> str | None:
    similar = await visit.tab.world.call("lookalikes", selector, using=("lookalikes",))
    return f"The page has {one_line(', '.join(similar), 120)}." if similar else None
