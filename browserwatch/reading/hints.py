"""Suggests where a value has gone when its selector matches nothing. It only tells; the check still fails."""

import asyncio
from contextlib import suppress
from textwrap import shorten
from time import monotonic

from playwright.async_api import Error

from browserwatch.core.authoring.whereabouts import whereabouts
from browserwatch.core.errors import Failure, Unreadable
from browserwatch.core.monitor import Monitor
from browserwatch.core.readings import Plan
from browserwatch.core.text import one_line
from browserwatch.core.value_spec import ValueSpec
from browserwatch.reading.questions import selectors_of
from browserwatch.reading.surveying import take_survey
from browserwatch.reading.visit import Visit
from browserwatch.reading.world import DocumentGone

_MOST_NODES = 5000
_SECONDS = 5.0


async def with_hint(visit: Visit, monitor: Monitor, plan: Plan, failure: Failure) -> Failure:
    # It gives up well before the deadline, which would turn the failure into a timeout.
    with suppress(TimeoutError, DocumentGone, Unreadable, Error):
        async with asyncio.timeout(min(_SECONDS, (visit.deadline - monotonic()) * 0.6)):
            if hint := await _new_place(visit, monitor, plan, failure) or await _lookalikes(visit, monitor, failure):
                return Failure(failure.reason, f"{failure.message} {hint}")
    return failure


async def _new_place(visit: Visit, monitor: Monitor, plan: Plan, failure: Failure) -> str | None:
    for name, spec in monitor.values.items():
        if not failure.message.startswith(f"Value `{name}`: {spec.select!r} matched 0 nodes") or not _is_one_text(spec):
            continue
        if (last := (plan.baseline or {}).get(name)) is None:
            return None
        survey = await take_survey(visit, monitor, spec.frame, _MOST_NODES)
        if found := await asyncio.to_thread(whereabouts, survey, name, spec, monitor.ignore, last):
            places = " or ".join(f"{one.selector!r} (showing {_start(one.text)!r})" for one in found)
            return f"The value may now be in {places}."
    return None


def _start(text: str) -> str:
    """Cut between words, since half a secret would escape being masked."""
    return shorten(text, 60, placeholder="…", break_on_hyphens=False, break_long_words=False)


def _is_one_text(spec: ValueSpec) -> bool:
    """Whether a single node's visible text could give the value."""
    return spec.type in ("text", "number") and spec.source == "text" and not (spec.rows or spec.attribute or spec.nth)


async def _lookalikes(visit: Visit, monitor: Monitor, failure: Failure) -> str | None:
    for selector in selectors_of(monitor):
        if f"{selector!r} matched 0 nodes" in failure.message and (
            similar := await visit.tab.world.call("lookalikes", selector, using=("outlines",))
        ):
            return f"The page has {one_line(', '.join(similar), 120)}."
    return None
