"""Suggests where a value has gone when its selector matches nothing."""

from contextlib import suppress

from browserwatch.core.errors import Failure
from browserwatch.core.monitor import Monitor
from browserwatch.core.readings import Plan
from browserwatch.core.text import one_line
from browserwatch.reading.questions import selectors_of
from browserwatch.reading.visit import Visit
from browserwatch.reading.world import DocumentGone


async def with_hint(visit: Visit, monitor: Monitor, plan: Plan, failure: Failure) -> Failure:
    for selector in selectors_of(monitor):
        if f"{selector!r} matched 0 nodes" in failure.message:
            with suppress(DocumentGone):
                if similar := await visit.tab.world.call("lookalikes", selector, using=("outlines",)):
                    return Failure(
                        failure.reason, f"{failure.message} The page has {one_line(', '.join(similar), 120)}."
                    )
    return failure
