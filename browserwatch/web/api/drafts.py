"""What the picker asks about a monitor that is not saved yet."""

import asyncio
from base64 import b64encode
from collections.abc import Coroutine
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Request
from pydantic import Field

from browserwatch.authoring.noise.rules import Suggestion
from browserwatch.authoring.picker.page_map import Pickable
from browserwatch.config import shown, submitted
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.users import RequestError
from browserwatch.model.values import Values
from browserwatch.web.access import Caller, TheDesk
from browserwatch.web.api.monitors import MonitorEdit
from browserwatch.web.api.shapes import Body, ResponseModel, Settings

T = TypeVar("T")

router = APIRouter(prefix="/drafts", tags=["drafts"])


class Base(Body):
    owner: str
    name: str


class Draft(MonitorEdit):
    base: Base | None = Field(None, description="The monitor that is being edited, whose masked secrets are kept.")


class Preview(ResponseModel):
    values: Values = {}
    error: Failure | None = None


class Picture(Preview):
    jpeg: str | None = Field(None, description="The whole page, in base64.")
    width: float = 0
    height: float = 0
    nodes: list[Pickable] = []


class Noise(ResponseModel):
    suggestions: list[Suggestion] = []
    left: list[str] = Field([], description="A sentence for each thing that moved and gets no rule.")
    error: Failure | None = None


class Yaml(Body):
    yaml: str = Field(max_length=submitted.MAX_CHARACTERS, examples=["url: https://shop.example/espresso"])


class ToYaml(MonitorEdit):
    name: str | None = Field(None, max_length=200, description="With a name, it is written to paste into the file.")


class Parsed(ResponseModel):
    settings: Settings


async def _draft(body: Draft, user: Caller, actions: TheDesk) -> Monitor:
    base = actions.monitors.find(user, body.base.owner, body.base.name) if body.base else None
    return await actions.drafts.build(user, body.settings, base)


_TheDraft = Annotated[Monitor, Depends(_draft)]


async def _while_wanted(request: Request, rendering: Coroutine[Any, Any, T]) -> T:
    """The picker hangs up on a preview that an edit has outdated, which then gives up its turn in the browser."""
    work, hung_up = asyncio.ensure_future(rendering), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([work, hung_up], return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise RequestError("conflict", "The request was abandoned.")
        return work.result()
    finally:
        work.cancel()
        hung_up.cancel()


@router.post("/preview")
async def preview_draft(request: Request, draft: _TheDraft, user: Caller, actions: TheDesk) -> Preview:
    """Exactly what a check would read."""
    reading = await _while_wanted(request, actions.drafts.preview(user, draft))
    return Preview(values=reading.values, error=reading.failure)


@router.post("/picture", response_model=Picture)
async def picture_draft(request: Request, draft: _TheDraft, user: Caller, actions: TheDesk) -> Any:
    """A preview, with a picture of the page and a selector for each node in it."""
    found = await _while_wanted(request, actions.drafts.page_map(user, draft))
    if isinstance(found, Failure):
        return {"error": found}
    drawn = {"jpeg": b64encode(found.picture).decode(), "width": found.width, "height": found.height}
    return {**drawn, "nodes": found.nodes, "values": found.reading.values, "error": found.reading.failure}


@router.post("/noise", response_model=Noise)
async def find_noise_in_draft(request: Request, draft: _TheDraft, user: Caller, actions: TheDesk) -> Any:
    """Rules that would leave out what differs from one visit to the next."""
    found = await _while_wanted(request, actions.drafts.noise(user, draft))
    return {"error": found} if isinstance(found, Failure) else found


@router.post("/yaml")
async def write_draft_as_yaml(body: ToYaml, user: Caller) -> Yaml:
    written = submitted.checked_size(body.settings)
    return Yaml.model_construct(yaml=shown.yaml_to_paste(body.name, written) if body.name else shown.as_yaml(written))


@router.post("/settings")
async def read_draft_from_yaml(body: Yaml, user: Caller) -> Parsed:
    return Parsed(settings=submitted.from_yaml(body.yaml))
