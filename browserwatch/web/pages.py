"""The pages. They only show; their forms and buttons call the API."""

from collections import Counter
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response

from browserwatch.actions.overview import MAX_CHARTS, MonitorSearch, MonitorStatus, MonitorView, SortOrder
from browserwatch.config import shown
from browserwatch.model.identity import FILE
from browserwatch.model.users import EVERYONE
from browserwatch.notify.channels import CHANNELS
from browserwatch.web import charts
from browserwatch.web.access import Caller, TheDesk, TheMonitor
from browserwatch.web.api.shapes import PageNumber, Paging
from browserwatch.web.api.snapshots import Before, From, SnapshotId, To
from browserwatch.web.templating import page

router = APIRouter(include_in_schema=False)

_PER_PAGE = 25
_SPANS = {"24h": 86400, "7d": 7 * 86400, "30d": 30 * 86400, "all": None}


async def _paging(request: Request, page: PageNumber = 1) -> Paging:
    return Paging(request, page, _PER_PAGE)


async def _watched(monitor: TheMonitor, actions: TheDesk) -> MonitorView:
    return await actions.overview.summarize(monitor)


_Paged = Annotated[Paging, Depends(_paging)]
_Watched = Annotated[MonitorView, Depends(_watched)]


@router.get("/")
async def watched_pages(
    request: Request,
    user: Caller,
    actions: TheDesk,
    paging: _Paged,
    owner: str = "",
    q: str = "",
    label: str = "",
    status: MonitorStatus | Literal[""] = "",
    order: SortOrder = "name",
) -> Response:
    search = MonitorSearch(owner, q, label, status or None, order)
    found = await actions.overview.search(user, search, paging.start, paging.size, trends=True)
    has_others = user.admin and len(actions.service.config.monitors) > found.in_scope
    return page(request, "watched.html", found=found, search=search, paging=paging, has_others=has_others)


@router.get("/new")
async def new_monitor(request: Request, user: Caller, actions: TheDesk, url: str = "") -> Response:
    receivers = [one.name for one in actions.receivers.visible(user, user.name)]
    return page(request, "editor.html", watched=None, settings={"url": url}, receivers=receivers)


@router.get("/monitors/{owner}/{name}/edit")
async def edit_monitor(
    request: Request, monitor: TheMonitor, watched: _Watched, user: Caller, actions: TheDesk
) -> Response:
    receivers = [one.name for one in actions.receivers.visible(user, watched.owner)]
    return page(
        request, "editor.html", watched=watched, settings=actions.monitors.masked_settings(monitor), receivers=receivers
    )


@router.get("/monitors/{owner}/{name}")
async def one_monitor(
    request: Request,
    monitor: TheMonitor,
    watched: _Watched,
    actions: TheDesk,
    span: Literal["24h", "7d", "30d", "all"] = "all",
    before: Before = None,
) -> Response:
    config, now, seconds = actions.service.config, actions.service.clock(), _SPANS[span]
    series = await actions.overview.charts(monitor, watched.values, now - seconds if seconds else 0)
    timeline, more = await actions.snapshots.timeline(monitor, before, _PER_PAGE)
    settings = actions.monitors.masked_settings(monitor)
    return page(
        request,
        "monitor.html",
        watched=watched,
        charts=[charts.chart(*name, points, now, config.settings.timezone) for name, points in series.items()],
        most_charts=MAX_CHARTS,
        spans=_SPANS,
        span=span,
        timeline=timeline,
        more=more,
        before=before,
        every=monitor.every,
        cron=monitor.cron,
        receivers=[config.receiver_identity(key).name for key in config.receivers_of(monitor)],
        exclusions=actions.monitors.exclusions(monitor),
        yaml=shown.yaml_to_paste(watched.name, settings),
    )


@router.get("/monitors/{owner}/{name}/diff")
async def diff(
    request: Request,
    monitor: TheMonitor,
    watched: _Watched,
    actions: TheDesk,
    old_id: From = None,
    new_id: To = None,
    view: Literal["inline", "split"] = "inline",
) -> Response:
    compared = await actions.snapshots.compare(monitor, old_id, new_id)
    choices = await actions.snapshots.choices(monitor, compared)
    return page(request, "diff.html", watched=watched, compared=compared, choices=choices, view=view)


@router.get("/monitors/{owner}/{name}/snapshots/{snapshot_id}")
async def snapshot(
    request: Request, snapshot_id: SnapshotId, monitor: TheMonitor, watched: _Watched, actions: TheDesk
) -> Response:
    return page(request, "snapshot.html", watched=watched, snapshot=await actions.snapshots.get(monitor, snapshot_id))


@router.get("/receivers")
async def receivers(request: Request, user: Caller, actions: TheDesk, paging: _Paged) -> Response:
    keys = actions.receivers.visible(user, EVERYONE if user.admin else None)
    keys.sort(key=lambda key: (key.owner != user.name, key.owner != FILE))
    listed, can_mail = await actions.receivers.describe(paging.cut(keys)), bool(actions.service.config.settings.smtp)
    return page(
        request,
        "receivers.html",
        receivers=listed,
        total=len(keys),
        paging=paging,
        can_mail=can_mail,
        channels=CHANNELS,
    )


@router.get("/users")
async def users(request: Request, user: Caller, actions: TheDesk, paging: _Paged) -> Response:
    everyone, counts = (
        await actions.users.list_all(user),
        Counter(one.owner for one in actions.service.config.monitors.values()),
    )
    return page(request, "users.html", users=paging.cut(everyone), total=len(everyone), paging=paging, counts=counts)


@router.get("/account")
async def account(request: Request, user: Caller, actions: TheDesk) -> Response:
    limits = actions.service.config.settings.server.limits
    return page(request, "account.html", tokens=await actions.accounts.tokens(user), limits=limits)
