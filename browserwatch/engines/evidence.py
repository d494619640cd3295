"""Decides how much of a page to record, and records answers that are read without rendering."""

import time
from dataclasses import replace

from browserwatch.engines.bodies import with_body
from browserwatch.engines.documents import Document, is_html
from browserwatch.engines.outline import outline_of
from browserwatch.engines.sandbox.run import MAX_THREAD_BYTES, run_limited
from browserwatch.engines.sandbox.threads import run_for_recording
from browserwatch.engines.walls import reads_like_a_wall, reads_like_an_outage
from browserwatch.model.emptiness import is_empty, is_placeholder
from browserwatch.model.errors import Failure, ReadError
from browserwatch.model.monitor import Monitor
from browserwatch.model.places import is_elsewhere
from browserwatch.model.readings import Plan
from browserwatch.model.recordings import Input, Recording
from browserwatch.model.request_keys import request_key
from browserwatch.model.values import Values, same_values

# Below this size, examining a body takes less time than handing it to a thread.
_SMALL_BYTES = 20_000


def needs_bodies(plan: Plan, outcome: Values | Failure) -> bool:
    """Returns whether the check will ask if the page was broken. A value that is there and as it was needs no proof."""
    if plan.record or plan.clock_shift or plan.baseline is None:
        return plan.record or bool(plan.clock_shift)
    if isinstance(outcome, Failure) or not same_values(plan.baseline, outcome):
        return True
    return any(is_empty(value) or is_placeholder(value) for value in outcome.values())


def needs_outline(plan: Plan, now: Recording) -> bool:
    """Returns whether the outline will be stored, or compared with the baseline's."""
    is_suspect = now.reads_like_a_wall or now.reads_like_an_outage
    return plan.record or bool(plan.recording and (is_suspect or is_elsewhere(plan.recording, now)))


async def record_document(
    monitor: Monitor, document: Document, plans: list[Plan], outcomes: list[Values | Failure]
) -> tuple[Recording, dict[str, bytes]]:
    """Returns the recording of a single answer, and the bodies to keep by their digests."""
    summary, sent = document.summary, monitor.submission
    page = Input(
        "page",
        request_key(sent.method, monitor.url, sent.body.decode("latin-1")),
        monitor.url,
        sent.method,
        request_headers=sent.headers,
        request_body=sent.body.decode("latin-1"),
        status=document.status,
        headers=document.headers,
        final_url="" if document.url == monitor.url else document.url,
    )
    recording = Recording(
        monitor.engine,
        document.url,
        summary.title,
        summary.lang,
        (page,),
        reads_like_a_wall=reads_like_a_wall(summary),
        reads_like_an_outage=reads_like_an_outage(summary),
        at=time.time(),
    )
    if not any(map(needs_bodies, plans, outcomes)):
        return recording, {}
    is_outlined = is_html(document.headers) and any(needs_outline(plan, recording) for plan in plans)
    arguments, size = (recording, document, is_outlined), len(document.body)
    try:
        if size > MAX_THREAD_BYTES:
            examined = await run_limited(monitor, _examine, *arguments, size=size)
        else:
            examined = _examine(*arguments) if size < _SMALL_BYTES else await run_for_recording(_examine, *arguments)
    except ReadError:  # the values stand without it
        return recording, {}
    return examined, dict.fromkeys(examined.digests, document.body)


def _examine(recording: Recording, document: Document, is_outlined: bool) -> Recording:
    outline = outline_of(document.text) if is_outlined and not document.is_pdf else None
    return replace(recording, inputs=(with_body(recording.inputs[0], document.body),), outline=outline)
