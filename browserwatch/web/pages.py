"""The pages. They only show; their forms and buttons call the API."""

from collections import Counter
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response

from browserwatch.config import shown
from browserwatch.core.accounts import EVERYONE, FILE, name_of, owner_of
from browserwatch.service.desk.overview import MOST_CHARTS, Order, Search, Status, Watched
from browserwatch.web import charts
from browserwatch.web.access import Caller, TheDesk, TheMonitor
from browserwatch.web.api.shapes import PageNumber, Paging
from browserwatch.web.api.snapshots import Before, From, SnapshotId, To
from browserwatch.web.rendering import page

router = APIRouter(include_in_schema=False)

_PER_PAGE = 25
_SPANS = {"24h": 86400, "7d": 7 * 86400, "30d": 30 * 86400, "all": None}


async def _paging(request: Request, page: PageNumber = 1) -> Paging:
    return Paging(request, page, _PER_PAGE)


async def _watched(monitor: TheMonitor, desk: TheDesk) -> Watched:
    return await desk.overview.of(monitor)


_Paged = Annotated[Paging, Depends(_paging)]
_Watched = Annotated[Watched, Depends(_watched)]


@router.get("/")
async def watched_pages(
    request: Request,
    user: Caller,
    desk: TheDesk,
    paging: _Paged,
    owner: str = "",
    q: str = "",
    label: str = "",
    status: Status | Literal[""] = "",
    order: Order = "name",
) -> Response:
    search = Search(owner, q, label, status or None, order)
    found = await desk.overview.search(user, search, paging.start, paging.size, trends=True)
    has_others = user.admin and len(desk.service.config.monitors) > found.in_scope
    return page(request, "watched.html", found=found, search=search, paging=paging, has_others=has_others)


@router.get("/new")
async def new_monitor(request: Request, user: Caller, desk: TheDesk, url: str = "") -> Response:
    receivers = list(map(name_of, desk.receivers.visible(user, user.name)))
    return page(request, "editor.html", watched=None, settings={"url": url}, receivers=receivers)


@router.get("/monitors/{owner}/{name}/edit")
async def edit_monitor(
    request: Request, monitor: TheMonitor, watched: _Watched, user: Caller, desk: TheDesk
) -> Response:
    receivers = list(map(name_of, desk.receivers.visible(user, watched.owner)))
    return page(request, "editor.html", watched=watched, settings=desk.monitors.shown(monitor), receivers=receivers)


@router.get("/monitors/{owner}/{name}")
async def one_monitor(
    request: Request,
    monitor: TheMonitor,
    watched: _Watched,
    desk: TheDesk,
    span: Literal["24h", "7d", "30d", "all"] = "all",
    before: Before = None,
) -> Response:
    config, now, seconds = desk.service.config, desk.service.clock(), _SPANS[span]
    series = await desk.overview.charts(monitor, watched.values, now - seconds if seconds else 0)
    timeline, more = await desk.snapshots.timeline(monitor, before, _PER_PAGE)
    settings = desk.monitors.shown(monitor)
    return page(
        request,
        "monitor.html",
        watched=watched,
        charts=[charts.chart(*name, points, now, config.settings.timezone) for name, points in series.items()],
        most_charts=MOST_CHARTS,
        spans=_SPANS,
        span=span,
        timeline=timeline,
        more=more,
        before=before,
        every=monitor.every,
        cron=monitor.cron,
        receivers=list(map(name_of, config.receivers_of(monitor))),
        exclusions=desk.monitors.exclusions(monitor),
        yaml=shown.yaml_to_paste(watched.name, settings),
    )


@router.get("/monitors/{owner}/{name}/diff")
async def diff(
    request: Request,
    monitor: TheMonitor,
    watched: _Watched,
    desk: TheDesk,
    old_id: From = None,
    new_id: To = None,
    view: Literal["inline", "split"] = "inline",
) -> Response:
    compared = await desk.snapshots.compare(monitor, old_id, new_id)
    choices = await desk.snapshots.choices(monitor, compared)
    return page(request, "diff.html", watched=watched, compared=compared, choices=choices, view=view)


@router.get("/monitors/{owner}/{name}/snapshots/{snapshot_id}")
async def snapshot(
    request: Request, snapshot_id: SnapshotId, monitor: TheMonitor, watched: _Watched, desk: TheDesk
) -> Response:
    return page(request, "snapshot.html", watched=watched, snapshot=await desk.snapshots.one(monitor, snapshot_id))


@router.get("/receivers")
async def receivers(request: Request, user: Caller, desk: TheDesk, paging: _Paged) -> Response:
    keys = desk.receivers.visible(user, EVERYONE if user.admin else None)
    keys.sort(key=lambda key: (owner_of(key) != user.name, owner_of(key) != FILE))
    listed, can_mail = await desk.receivers.describe(paging.cut(keys)), bool(desk.service.config.settings.smtp)
    return page(request, "receivers.html", receivers=listed, total=len(keys), paging=paging, can_mail=can_mail)


@router.get("/users")
async def users(request: Request, user: Caller, desk: TheDesk, paging: _Paged) -> Response:
    everyone, counts = await desk.users.everyone(user), Counter(map(owner_of, desk.service.config.monitors))
    return page(request, "users.html", users=paging.cut(everyone), total=len(everyone), paging=paging, counts=counts)


@router.get("/account")
async def account(request: Request, user: Caller, desk: TheDesk) -> Response:
    limits = desk.service.config.settings.server.limits
    return page(request, "account.html", tokens=await desk.accounts.tokens(user), limits=limits)
