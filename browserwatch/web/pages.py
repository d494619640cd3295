"""Routes for the HTML pages. They only read; the pages' forms and buttons call the API to change things."""

from collections import Counter
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from browserwatch.actions.overview import MAX_CHARTS, MonitorSearch, MonitorStatus, MonitorView, SortOrder
from browserwatch.config import serializing
from browserwatch.model.identity import FILE
from browserwatch.model.users import EVERYONE
from browserwatch.notify.channels import CHANNELS
from browserwatch.web import charts
from browserwatch.web.api.common import PageNumber, Paging
from browserwatch.web.api.snapshots import Before, From, SnapshotId, To
from browserwatch.web.dependencies import ActionsDep, CurrentUser, MonitorDep, ReceiverDep
from browserwatch.web.links import item_path, link
from browserwatch.web.templating import page

router = APIRouter(include_in_schema=False)

_PER_PAGE = 25
_SPANS = {"24h": 86400, "7d": 7 * 86400, "30d": 30 * 86400, "all": None}


async def _paging(request: Request, page: PageNumber = 1) -> Paging:
    return Paging(request, page, _PER_PAGE)


async def _monitor_view(monitor: MonitorDep, actions: ActionsDep) -> MonitorView:
    return await actions.overview.summarize(monitor)


_PagingDep = Annotated[Paging, Depends(_paging)]
_ViewDep = Annotated[MonitorView, Depends(_monitor_view)]


@router.get("/")
async def list_monitors(
    request: Request,
    user: CurrentUser,
    actions: ActionsDep,
    paging: _PagingDep,
    owner: str = "",
    q: str = "",
    label: str = "",
    status: MonitorStatus | Literal[""] = "",
    order: SortOrder = "name",
    parent: str = "",
) -> Response:
    search = MonitorSearch(owner, q, label, status or None, order, parent)
    found = await actions.overview.search(user, search, paging.start, paging.size, trends=True)
    has_others = user.admin and len(actions.service.config.monitors) > found.in_scope
    return page(request, "monitors.html", found=found, search=search, paging=paging, has_others=has_others)


@router.get("/new")
async def new_monitor(request: Request, user: CurrentUser, actions: ActionsDep, url: str = "") -> Response:
    receivers = [one.name for one in actions.receivers.visible(user, user.name)]
    return page(request, "editor.html", monitor_view=None, settings={"url": url}, receivers=receivers)


@router.get("/monitors/{owner}/{name}/edit")
async def edit_monitor(
    request: Request, monitor: MonitorDep, monitor_view: _ViewDep, user: CurrentUser, actions: ActionsDep
) -> Response:
    if monitor_view.parent:
        parent = item_path("monitors", monitor_view.owner, monitor_view.parent)
        return RedirectResponse(link(request, f"{parent}/edit"), 303)
    receivers = [one.name for one in actions.receivers.visible(user, monitor_view.owner)]
    return page(
        request,
        "editor.html",
        monitor_view=monitor_view,
        settings=actions.monitors.masked_settings(monitor),
        receivers=receivers,
    )


@router.get("/monitors/{owner}/{name}")
async def show_monitor(
    request: Request,
    monitor: MonitorDep,
    monitor_view: _ViewDep,
    user: CurrentUser,
    actions: ActionsDep,
    span: Literal["24h", "7d", "30d", "all"] = "all",
    before: Before = None,
) -> Response:
    config, now, seconds = actions.service.config, actions.service.clock(), _SPANS[span]
    series = await actions.overview.charts(monitor, monitor_view.values, now - seconds if seconds else 0)
    date_zones = {name: monitor.timezone for name, spec in monitor.values_and_fields.items() if spec.type == "date"}
    timeline, more = await actions.snapshots.timeline(monitor, before, _PER_PAGE)
    settings = actions.monitors.masked_settings(monitor)
    children = MonitorSearch(monitor.owner, parent=monitor.own_name)
    return page(
        request,
        "monitor.html",
        monitor_view=monitor_view,
        charts=[
            charts.chart(name, key, points, now, config.settings.timezone, date_zones.get(name))
            for (name, key), points in series.items()
        ],
        children=monitor.for_each and await actions.overview.search(user, children, 0, _PER_PAGE, trends=True),
        max_charts=MAX_CHARTS,
        spans=_SPANS,
        span=span,
        explanation=await actions.snapshots.explanation(monitor),
        timeline=timeline,
        more=more,
        before=before,
        timezone=config.settings.timezone,
        every=monitor.every,
        cron=monitor.cron,
        receivers=[config.receiver_identity(key).name for key in config.receivers_of(monitor)],
        previews=await actions.receivers.previews_of(monitor),
        exclusions=actions.monitors.exclusions(monitor),
        yaml=serializing.yaml_to_paste(monitor_view.parent or monitor_view.name, settings),
    )


@router.get("/monitors/{owner}/{name}/diff")
async def diff(
    request: Request,
    monitor: MonitorDep,
    monitor_view: _ViewDep,
    actions: ActionsDep,
    old_id: From = None,
    new_id: To = None,
    view: Literal["inline", "split"] = "inline",
) -> Response:
    compared = await actions.snapshots.compare(monitor, old_id, new_id)
    choices = await actions.snapshots.choices(monitor, compared)
    return page(request, "diff.html", monitor_view=monitor_view, compared=compared, choices=choices, view=view)


@router.get("/monitors/{owner}/{name}/snapshots/{snapshot_id}")
async def snapshot(
    request: Request, snapshot_id: SnapshotId, monitor: MonitorDep, monitor_view: _ViewDep, actions: ActionsDep
) -> Response:
    return page(
        request,
        "snapshot.html",
        monitor_view=monitor_view,
        snapshot=await actions.snapshots.get(monitor, snapshot_id),
        explanation=await actions.snapshots.explanation(monitor, snapshot_id),
    )


@router.get("/receivers")
async def receivers(request: Request, user: CurrentUser, actions: ActionsDep, paging: _PagingDep) -> Response:
    keys = actions.receivers.visible(user, EVERYONE if user.admin else None)
    keys.sort(key=lambda key: (key.owner != user.name, key.owner != FILE))
    listed, can_mail = await actions.receivers.describe(paging.slice(keys)), bool(actions.service.config.settings.smtp)
    return page(
        request,
        "receivers.html",
        receivers=listed,
        total=len(keys),
        paging=paging,
        can_mail=can_mail,
        channels=CHANNELS,
    )


@router.get("/receivers/{owner}/{name}/outbox")
async def outbox(request: Request, key: ReceiverDep, actions: ActionsDep, paging: _PagingDep) -> Response:
    waiting, total = await actions.receivers.waiting(key, paging.start, paging.size)
    return page(request, "outbox.html", receiver=key, waiting=waiting, total=total, paging=paging)


@router.get("/users")
async def users(request: Request, user: CurrentUser, actions: ActionsDep, paging: _PagingDep) -> Response:
    everyone, counts = (
        await actions.users.list_all(user),
        Counter(one.owner for one in actions.service.config.monitors.values() if one.is_checked),
    )
    return page(request, "users.html", users=paging.slice(everyone), total=len(everyone), paging=paging, counts=counts)


@router.get("/account")
async def account(request: Request, user: CurrentUser, actions: ActionsDep) -> Response:
    limits = actions.service.config.settings.server.limits
    return page(request, "account.html", tokens=await actions.accounts.tokens(user), limits=limits)
