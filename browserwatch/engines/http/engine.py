"""Reads monitors with `engine: http` from one request."""

import asyncio
from time import monotonic

from browserwatch.engines.documents import Document
from browserwatch.engines.http.client import HttpClient
from browserwatch.engines.outcomes import values_of
from browserwatch.engines.walls import PageSummary, page_failure, with_evidence
from browserwatch.model.errors import Failure, ReadError
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import LoadProfile, Plan, Reading, WaitMode
from browserwatch.model.values import Values


async def fetch_readings(client: HttpClient, monitors: list[Monitor], plans: list[Plan]) -> list[Reading]:
    first, began = monitors[0], monotonic()
    # Validators are kept only with a baseline that was read from the very answer that they name.
    asked = plans[0].habits.validators
    if any(plan.habits.validators != asked or plan.baseline is None for plan in plans):
        asked = {}
    pace = WaitMode.THOROUGH if asked or min(plan.pace for plan in plans) > WaitMode.PATIENT else WaitMode.PATIENT

    document, validators = None, asked
    outcomes: list[Values | Failure]
    try:
        async with asyncio.timeout(first.timeout):
            document = await client.fetch(first, first.url, asked)
            if asked and document.status == 304:
                outcomes = [plan.baseline or {} for plan in plans]
            elif failure := page_failure(document.status, document.headers, document.summary, first.accept_status):
                outcomes = [failure] * len(monitors)
            else:
                validators = _validators(document)
                outcomes = [await values_of(monitor, [], document) for monitor in monitors]
    except TimeoutError:
        late = f"No whole answer came in {first.timeout:g} s. Raise `timeout` if the site is just slow."
        outcomes = [Failure("timeout", late)] * len(monitors)
    except ReadError as error:
        outcomes = [error.failure] * len(monitors)

    status, seconds = document.status if document else None, monotonic() - began
    url = document.url if document else first.url
    return [
        Reading(
            pace,
            url,
            seconds,
            failure=with_evidence(outcome, status, document.summary if document else PageSummary(url)),
        )
        if isinstance(outcome, Failure)
        else Reading(pace, url, seconds, outcome, habits=LoadProfile(validators=validators))
        for outcome in outcomes
    ]


def _validators(document: Document) -> dict[str, str]:
    """Only a strong ETag promises the same bytes. A weak one, or a date, can stay while a value changes."""
    etag = document.headers.get("etag", "")
    return {"If-None-Match": etag} if document.status == 200 and etag.startswith('"') and etag.isascii() else {}
