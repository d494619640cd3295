"""Turns what a page or a document gave into a monitor's values, or a failure."""

import asyncio

from browserwatch.engines.browser.page.queries import QueryResult, findings
from browserwatch.engines.documents import Document, media_type
from browserwatch.extract.values import Matches, extract_values
from browserwatch.model import limits
from browserwatch.model.errors import Failure, ReadError
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Plan
from browserwatch.model.units import Units
from browserwatch.model.values import Values, show


async def values_of(
    monitor: Monitor, answers: list[QueryResult], document: Document | None, plan: Plan | None = None
) -> Values | Failure:
    """Returns the monitor's values, or why it has none. It works on a thread, so that other checks go on."""
    try:
        return await asyncio.to_thread(_extract, monitor, answers, document, plan.units if plan else {})
    except ReadError as error:
        return error.failure


def _extract(
    monitor: Monitor, answers: list[QueryResult], document: Document | None, units: dict[str, Units]
) -> Values:
    found = document.findings(monitor) if document else {}
    for answer in answers:
        framed = {name: spec for name, spec in monitor.values.items() if spec.frame == answer.get("no_frame", "")}
        if framed and all(spec.may_be_absent for spec in framed.values()):
            found |= dict.fromkeys(framed, Matches())
        else:
            found |= findings(answer)
    if document and (unread := monitor.values.keys() - found.keys()):
        raise ReadError(
            "unsupported",
            f"Value `{min(unread)}` needs a page, but the answer is {media_type(document.headers)[:80]}. "
            "Use `json` or `regex` without a selector.",
        )
    values = extract_values(monitor, found, units)
    if sum(len(show(value)) for value in values.values()) > limits.TEXT_CHARACTERS:
        raise ReadError("too_large", f"The values hold over {limits.TEXT_CHARACTERS:,} characters. Narrow them.")
    return values
