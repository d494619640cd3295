"""API routes for receivers."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field

from browserwatch.actions import Actions
from browserwatch.actions.receivers import ReceiverTestResult, ReceiverView
from browserwatch.model.identity import Identity
from browserwatch.model.users import RequestError
from browserwatch.web.api.common import CountedPage, OwnerFilter, PagingDep, RawSettings, RequestModel
from browserwatch.web.dependencies import ActionsDep, CurrentUser, ReceiverDep

router = APIRouter(prefix="/receivers", tags=["receivers"])


class ReceiverEdit(RequestModel):
    settings: RawSettings = Field(examples=[{"email": {"to": ["buyer@example.com"]}, "digest": "6h"}])


class NewReceiver(ReceiverEdit):
    name: str = Field(examples=["buyers"])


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
