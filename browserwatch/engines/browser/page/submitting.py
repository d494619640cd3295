"""Opens a monitor's address with its own `method` and body.

A browser can only navigate with GET, or post a form. So the navigation is intercepted, and given its method and body
on the way out.
"""

from base64 import b64encode
from contextlib import suppress
from typing import Any

from playwright.async_api import Error

from browserwatch.engines.browser.page.visit import Visit
from browserwatch.model.errors import ReadError
from browserwatch.model.request_bodies import Submission, refusal_to_send_on
from browserwatch.model.urls import origin


async def open_page(visit: Visit) -> None:
    """Goes to the monitor's address, as `Visit.go` does."""
    submission, tab = visit.monitor.submission, visit.tab
    if submission.method == "GET":
        return await visit.go(visit.monitor.url)
    # A session of its own leaves the interception that adds credentials as it is.
    session = await tab.context.new_cdp_session(tab.page)
    first: dict[str, Any] = {}
    refused: list[str] = []

    async def on_request(paused: dict[str, Any]) -> None:
        request, named = paused["request"], {"requestId": paused["requestId"]}
        is_redirected = paused.get("redirectedRequestId") and paused["frameId"] == first.get("frameId")
        with suppress(Error):  # the tab may close meanwhile
            if first and not (is_redirected and request["method"] != "GET" and submission.body):
                await session.send("Fetch.continueRequest", named)
            elif first and origin(request["url"]) != origin(first["request"]["url"]):
                refused.append(origin(request["url"]))
                await session.send("Fetch.failRequest", named | {"errorReason": "Aborted"})
            else:  # changed headers last for one hop only
                first.update(paused)
                await session.send("Fetch.continueRequest", named | _changes(request["headers"], submission))

    session.on("Fetch.requestPaused", on_request)
    await session.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})
    # A service worker from a stored session would otherwise answer the navigation as a GET.
    await tab.session.send("Network.setBypassServiceWorker", {"bypass": True})
    tab.traffic.submission = submission
    try:
        await visit.go(visit.monitor.url)
    except ReadError:
        if refused:
            raise refusal_to_send_on(refused[0]) from None
        raise
    await session.detach()
    return None


def _changes(headers: dict[str, str], submission: Submission) -> dict[str, Any]:
    merged = {name: value for name, value in headers.items() if name.lower() not in submission.headers}
    return {
        "method": submission.method,
        "headers": [{"name": name, "value": value} for name, value in (merged | submission.headers).items()],
        **({"postData": b64encode(submission.body).decode()} if submission.body else {}),
    }
