"""Monitors and their exclusions."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from browserwatch.actions import Actions, exclusions
from browserwatch.actions.overview import MonitorSearch, MonitorStatus, SortOrder
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.values import Values
from browserwatch.web.access import Caller, TheDesk, TheMonitor
from browserwatch.web.api.shapes import Body, CountedPage, OwnerFilter, Paged, ResponseModel, Settings, Time

router = APIRouter(prefix="/monitors", tags=["monitors"])
_EXAMPLE = {"url": "https://shop.example/espresso", "values": {"price": {"select": ".price", "type": "number"}}}


class MonitorEdit(Body):
    settings: Settings = Field(examples=[_EXAMPLE])


class NewMonitor(MonitorEdit):
    name: str | None = Field(None, description="By default, made from its title or address.", examples=["espresso"])


class MonitorSummary(ResponseModel):
    owner: str
    name: str
    title: str
    url: str
    labels: dict[str, str]
    status: MonitorStatus
    values: Values = Field(description="Of the latest good check.")
    error: Failure | None
    failures: int = Field(description="Failed checks in a row.")
    checked_at: Time | None
    changed_at: Time | None
    next_check_at: Time | None = Field(description="Null while it is paused or being checked.")


class WholeMonitor(MonitorSummary):
    settings: Settings


class NewExclusion(Body):
    kind: exclusions.ExclusionKind
    rule: str = Field(min_length=1, examples=[".clock"])


class Exclusion(ResponseModel):
    id: str
    kind: exclusions.ExclusionKind
    rule: str


async def _whole(actions: Actions, monitor: Monitor) -> WholeMonitor:
    summary = MonitorSummary.model_validate(await actions.overview.summarize(monitor))
    return WholeMonitor.model_construct(**dict(summary), settings=actions.monitors.masked_settings(monitor))


@router.get("", response_model=CountedPage[MonitorSummary])
async def list_monitors(
    user: Caller,
    actions: TheDesk,
    paging: Paged,
    owner: OwnerFilter = None,
    q: Annotated[str, Query(description="Words to find in the name, title or address.")] = "",
    label: Annotated[str, Query(description="`name` or `name=value`.")] = "",
    status: MonitorStatus | None = None,
    order: SortOrder = "name",
) -> Any:
    found = await actions.overview.search(
        user, MonitorSearch(owner, q, label, status, order), paging.start, paging.size
    )
    return paging.answer(found.items, found.total)


@router.post("", status_code=201)
async def create_monitor(body: NewMonitor, user: Caller, actions: TheDesk) -> WholeMonitor:
    return await _whole(actions, await actions.monitors.create(user, body.name, body.settings))


@router.get("/{owner}/{name}")
async def read_monitor(monitor: TheMonitor, actions: TheDesk) -> WholeMonitor:
    return await _whole(actions, monitor)


@router.put("/{owner}/{name}")
async def replace_monitor(body: MonitorEdit, monitor: TheMonitor, user: Caller, actions: TheDesk) -> WholeMonitor:
    """A secret that comes back masked, as it was read, is kept."""
    return await _whole(actions, await actions.monitors.replace(user, monitor, body.settings))


@router.patch("/{owner}/{name}")
async def amend_monitor(body: MonitorEdit, monitor: TheMonitor, user: Caller, actions: TheDesk) -> WholeMonitor:
    """Each key that is given replaces the monitor's own, and null removes it."""
    return await _whole(actions, await actions.monitors.amend(user, monitor, body.settings))


@router.delete("/{owner}/{name}", status_code=204)
async def delete_monitor(monitor: TheMonitor, actions: TheDesk) -> None:
    """Its snapshots and pictures go with it."""
    await actions.monitors.delete(monitor)


@router.post("/{owner}/{name}/pause")
async def pause_monitor(monitor: TheMonitor, user: Caller, actions: TheDesk) -> WholeMonitor:
    return await _whole(actions, await actions.monitors.set_paused(user, monitor, True))


@router.post("/{owner}/{name}/resume")
async def resume_monitor(monitor: TheMonitor, user: Caller, actions: TheDesk) -> WholeMonitor:
    return await _whole(actions, await actions.monitors.set_paused(user, monitor, False))


@router.post("/{owner}/{name}/check", status_code=202)
async def check_monitor_now(monitor: TheMonitor, user: Caller, actions: TheDesk) -> WholeMonitor:
    """It answers at once. The check is done when `checked_at` has moved."""
    actions.monitors.check_now(user, monitor)
    return await _whole(actions, monitor)


@router.get("/{owner}/{name}/exclusions", response_model=CountedPage[Exclusion])
async def list_exclusions(monitor: TheMonitor, actions: TheDesk, paging: Paged) -> Any:
    """The monitor's `exclude` and `ignore`, as one list."""
    return paging.of(actions.monitors.exclusions(monitor))


@router.post("/{owner}/{name}/exclusions", status_code=201, response_model=Exclusion)
async def add_exclusion(body: NewExclusion, monitor: TheMonitor, user: Caller, actions: TheDesk) -> Any:
    """This starts a new baseline, with no change alert."""
    return await actions.monitors.add_exclusion(user, monitor, exclusions.Exclusion(body.kind, body.rule))


@router.delete("/{owner}/{name}/exclusions/{exclusion_id}", status_code=204)
async def remove_exclusion(exclusion_id: str, monitor: TheMonitor, user: Caller, actions: TheDesk) -> None:
    await actions.monitors.remove_exclusion(user, monitor, exclusion_id)
