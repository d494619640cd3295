"""API routes for receivers."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field

from browserwatch.actions import Actions
from browserwatch.actions.receivers import ReceiverTestResult, ReceiverView
from browserwatch.model.identity import Identity
from browserwatch.model.users import RequestError
from browserwatch.notify.preview import Preview
from browserwatch.web.api.common import (
    CountedPage,
    OwnerFilter,
    PagingDep,
    RawSettings,
    RequestModel,
    ResponseModel,
    Timestamp,
)
from browserwatch.web.dependencies import ActionsDep, CurrentUser, ReceiverDep

router = APIRouter(prefix="/receivers", tags=["receivers"])


class ReceiverEdit(RequestModel):
    settings: RawSettings = Field(examples=[{"email": {"to": ["buyer@example.com"]}, "digest": "6h"}])


class NewReceiver(ReceiverEdit):
    name: str = Field(examples=["buyers"])


class MessageDraft(RequestModel):
    message: str = Field(examples=["{{ title }}: {{ news }}"])


class WaitingNotice(ResponseModel):
    """The alerts of one check that the receiver has yet to accept."""

    id: str
    created_at: Timestamp
    monitor: str
    headlines: list[str]
    set_aside: bool = Field(description="It is retried by itself, while later alerts go ahead.")
    attempts: int
    last_error: str | None


async def _one(actions: Actions, key: Identity) -> ReceiverView:
    if not (found := await actions.receivers.describe([key])):
        raise RequestError("not_found", "The receiver has just been deleted.")
    return found[0]


@router.get("", response_model=CountedPage[ReceiverView])
async def list_receivers(user: CurrentUser, actions: ActionsDep, paging: PagingDep, owner: OwnerFilter = None) -> Any:
    keys = actions.receivers.visible(user, owner)
    return paging.response(await actions.receivers.describe(paging.slice(keys)), len(keys))


@router.post("", status_code=201)
async def create_receiver(body: NewReceiver, user: CurrentUser, actions: ActionsDep) -> ReceiverView:
    return await _one(actions, await actions.receivers.create(user, body.name, body.settings))


@router.post("/preview")
async def preview_message(body: MessageDraft, user: CurrentUser, actions: ActionsDep) -> Preview:
    """Shows a sample alert as this template words it. Nothing is sent or saved."""
    return await actions.receivers.preview(user, body.message)


@router.get("/{owner}/{name}")
async def read_receiver(key: ReceiverDep, actions: ActionsDep) -> ReceiverView:
    return await _one(actions, key)


@router.put("/{owner}/{name}")
async def replace_receiver(
    body: ReceiverEdit, key: ReceiverDep, user: CurrentUser, actions: ActionsDep
) -> ReceiverView:
    """Replaces the settings. A secret that is sent back masked, as it was read, is kept."""
    await actions.receivers.replace(user, key, body.settings)
    return await _one(actions, key)


@router.delete("/{owner}/{name}", status_code=204)
async def delete_receiver(key: ReceiverDep, actions: ActionsDep) -> None:
    """Deletes the receiver and its queued alerts."""
    await actions.receivers.delete(key)


@router.post("/{owner}/{name}/test")
async def test_receiver(key: ReceiverDep, user: CurrentUser, actions: ActionsDep) -> ReceiverTestResult:
    """Sends a sample alert at once, and gives the server's answer."""
    return await actions.receivers.test(user, key)


@router.get("/{owner}/{name}/outbox", response_model=CountedPage[WaitingNotice])
async def list_outbox(key: ReceiverDep, actions: ActionsDep, paging: PagingDep) -> Any:
    """Lists what waits for the receiver, oldest first."""
    return paging.response(*await actions.receivers.waiting(key, paging.start, paging.size))


@router.post("/{owner}/{name}/outbox/retry", status_code=204)
async def retry_outbox(key: ReceiverDep, user: CurrentUser, actions: ActionsDep) -> None:
    """Starts sending all that waits, including what was set aside. A digest keeps its time."""
    await actions.receivers.retry(user, key, None)


@router.post("/{owner}/{name}/outbox/{notice_id}/retry", status_code=204)
async def retry_notice(notice_id: str, key: ReceiverDep, user: CurrentUser, actions: ActionsDep) -> None:
    """Starts sending one notice, and any that are in line."""
    await actions.receivers.retry(user, key, notice_id)


@router.delete("/{owner}/{name}/outbox", status_code=204)
async def drop_outbox(key: ReceiverDep, actions: ActionsDep) -> None:
    """Drops all that waits. The changes stay in the history."""
    await actions.receivers.drop(key, None)


@router.delete("/{owner}/{name}/outbox/{notice_id}", status_code=204)
async def drop_notice(notice_id: str, key: ReceiverDep, actions: ActionsDep) -> None:
    """Drops one notice. Its change stays in the history."""
    await actions.receivers.drop(key, notice_id)
