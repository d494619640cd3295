"""Observes a tab and its frames once: the pending work, a summary of the page, and the results of queries."""

import re
from dataclasses import dataclass, replace
from typing import Any

from browserwatch.engines.browser.page.isolated_world import CHANNEL
from browserwatch.engines.browser.page.queries import PageQuery, QueryResult
from browserwatch.engines.browser.page.tab import Tab
from browserwatch.engines.browser.page.wait_policy import PageActivity, PendingWork
from browserwatch.engines.walls import PageSummary, page_failure
from browserwatch.model.errors import Failure

# Both are keyed by the selector of an iframe (None for the top document), then by the name of a monitor.
PageQueries = dict[str | None, dict[str, PageQuery]]
QueryResults = dict[str | None, dict[str, QueryResult]]


@dataclass(frozen=True, slots=True)
class Observation:
    activity: PageActivity
    summary: PageSummary
    answers: QueryResults


async def observe(tab: Tab, queries: PageQueries) -> Observation:
    on_page = queries.get(None, {})
    seen = await tab.world.call("observe", CHANNEL, list(on_page.values()))
    activity, answers = _parse_activity(seen["activity"]), {None: dict(zip(on_page, seen["read"], strict=False))}
    refresh = tab.traffic.document.headers.get("refresh") if tab.traffic.document else None
    if redirect := re.match(r"\s*(\d+(?:\.\d+)?)\s*[;,]\s*\S", refresh or seen["refresh"]):
        activity.work.append(PendingWork("timer", "refresh", delay=float(redirect[1])))
    in_frames: QueryResults = {}
    for selector, frame_queries in queries.items():
        if selector is None:
            continue
        if (world := await tab.frame_world(selector)) is None:
            in_frames[selector] = {name: {"no_frame": selector} for name in frame_queries}
            continue
        inside = await world.call("observe", CHANNEL, list(frame_queries.values()))
        activity = _merge_activity(activity, _parse_activity(inside["activity"]))
        failure = _frame_failure(selector, inside["status"], PageSummary(**inside["summary"]))
        read = [{"failure": failure}] * len(frame_queries) if failure else inside["read"]
        in_frames[selector] = dict(zip(frame_queries, read, strict=True))
    return Observation(activity, PageSummary(**seen["summary"]), in_frames | answers)


def _frame_failure(selector: str, status: int, summary: PageSummary) -> Failure | None:
    if summary.url.startswith("chrome-error:") and status < 400:
        return Failure("network", f"The iframe {selector!r} did not load. Try its address as `url`.")
    failure = page_failure(status, {}, summary, accepted=())
    return failure and Failure(failure.reason, f"In the iframe {selector!r}: {failure.message}")


def _parse_activity(reported: dict[str, Any]) -> PageActivity:
    return PageActivity([PendingWork(*work) for work in reported.pop("work")], **reported)


def _merge_activity(page: PageActivity, frame: PageActivity) -> PageActivity:
    return replace(
        page,
        work=page.work + frame.work,
        parsed=page.parsed and frame.parsed,
        busy_age=min(page.busy_age, frame.busy_age),
        mutation_age=min(page.mutation_age, frame.mutation_age),
        lingers=page.lingers or frame.lingers,
        listens_for_images=page.listens_for_images or frame.listens_for_images,
    )
