"""Finds the answers to a page's own requests, for the values that have a `request`."""

from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from playwright.async_api import Error

from browserwatch.engines.browser.page.queries import QueryResult
from browserwatch.engines.browser.page.traffic import TrackedRequest
from browserwatch.engines.browser.page.visit import Visit
from browserwatch.engines.documents import too_large
from browserwatch.model import limits
from browserwatch.model.errors import ReadError
from browserwatch.model.monitor import Monitor
from browserwatch.model.text import one_line
from browserwatch.model.urls import bare
from browserwatch.model.value_spec import ValueSpec


async def request_results(visit: Visit, monitor: Monitor) -> list[QueryResult]:
    """Returns a result, in the shape that the page's queries give, for each value with a `request`."""
    results: list[QueryResult] = []
    for name, spec in monitor.values.items():
        if spec.request:
            try:
                results.append({"found": {name: await _matches(visit, spec)}})
            except ReadError as error:
                results.append({"failure": replace(error.failure, message=f"Value `{name}`: {error}")})
    return results


async def _matches(visit: Visit, spec: ValueSpec) -> dict[str, Any]:
    made = _requests_of_the_document(visit)
    # A path such as /api/stock stands for that path on any host.
    glob = str(spec.request) if str(spec.request).startswith(("http://", "https://", "*")) else f"*{spec.request}"
    matching = _latest([one for one in made if fnmatchcase(bare(one.url), glob)], visit.steps_began)
    if not matching and not spec.optional:
        others = ", ".join(dict.fromkeys(bare(one.url) for one in made if one.kind == "data"))
        seen = f"It asked for {one_line(others, 300)}" if others else "It asked for no data"
        raise ReadError("not_found", f"The page made no request that matches {spec.request!r}. {seen}.")
    pieces, room = [], limits.RESPONSE_BYTES
    for request in matching:
        body = await _body(request, visit.monitor.accept_status)
        if (room := room - len(body)) < 0:
            raise too_large()
        pieces.append(body.decode("utf-8-sig", "replace"))  # the browser hands text over as UTF-8
    return {"pieces": pieces, "lang": visit.summary.lang}


def _requests_of_the_document(visit: Visit) -> list[TrackedRequest]:
    """Returns the requests that the document now shown has made, oldest first."""
    traffic = visit.tab.traffic
    made = sorted([*traffic.ended, *traffic.open.values()], key=lambda one: one.began)
    loaded = max((one.began for one in made if one.kind == "page" and one.response == traffic.document), default=0)
    return [
        one for one in made if one.began >= loaded and one.kind in ("data", "script", "frame") and not one.is_abandoned
    ]


def _latest(requests: list[TrackedRequest], steps_began: list[float]) -> list[TrackedRequest]:
    """Returns the latest of each different request, since the last step that led to any, in a fixed order."""
    since = max((began for began in steps_began if requests and began <= requests[-1].began), default=0)
    latest: dict[str, TrackedRequest] = {}
    for request in requests:
        # A poll is often under way, and a page may cancel a request that it has replaced.
        if request.began >= since and (request.ended or request.key not in latest):
            latest[request.key] = request
    kept = [one for one in latest.values() if "ERR_ABORTED" not in one.error or one is requests[-1]]
    return sorted(kept, key=lambda one: (len(one.url), one.url, one.key))


async def _body(request: TrackedRequest, accepted: tuple[int, ...]) -> bytes:
    subject = f"The page's request for {one_line(bare(request.url), 300)}"
    if request.status >= 400 and request.status not in accepted:
        raise ReadError("http_status", f"{subject} was answered with status {request.status}.")
    if request.error:
        raise ReadError("network", f"{subject} {request.error}.")
    if not (request.is_complete and request.response):
        raise ReadError("not_found", f"{subject} has no whole answer. Raise `timeout` if it is just slow.")
    try:
        return await request.response.body() if request.has_content else b""
    except Error:
        raise ReadError(
            "unsupported", f"{subject} has an answer that the browser didn't keep. Try its address as `url`."
        ) from None
