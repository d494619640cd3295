"""Takes screenshots in which the secrets that a page shows are painted over.

The page is only measured. It is neither told a secret nor changed, so it can't learn which of its texts is one.
"""

import asyncio
import io
import logging
import math
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from playwright.async_api import CDPSession, Error, Frame, Page

from browserwatch.engines.browser.page.drawn_secrets import SNAPSHOT_OPTIONS, Box, DrawnSecret, drawn_secrets
from browserwatch.engines.sandbox.threads import run_for_recording
from browserwatch.model.secrets import Secrets

log = logging.getLogger(__name__)

# A larger page would hold up the browser's driver, which all checks share.
MAX_NODES, MAX_CHARACTERS = 100_000, 20_000_000
# Each exact measure is a round trip to the browser. Further secrets are covered along with the rest of their lines.
_MAX_EXACT = 50
# Beyond this many places, there is little left to see.
MAX_COVERS = 1_000
_ATTEMPTS = 2
# Glyphs can reach a little beyond their boxes.
_MARGIN = 2
_COVER_COLOUR = (55, 65, 81)


@dataclass(frozen=True, slots=True)
class Covers:
    """Where a page draws secrets, in the coordinates of its main document, and the texts that are drawn there."""

    boxes: list[Box] = field(default_factory=list)
    texts: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Screenshot:
    """A JPEG or PNG, and what was painted over in it."""

    image: bytes
    covers: Covers = Covers()


class _Uncertain(Exception):
    """The places of the page's secrets can't be known. The message says why."""


async def redacted_screenshot(
    page: Page,
    session: CDPSession,
    secrets: Secrets,
    capture: Callable[[], Awaitable[bytes]],
    corner: tuple[float, float] = (0, 0),
) -> Screenshot | None:
    """Returns the image that `capture` takes, with secrets covered, or None if their places can't be made certain.

    `session` is the page's own, and `corner` is the image's top left corner in the document. The secrets are located
    before and after the capture, which counts only if both agree.
    """
    if not secrets.masks_pages:
        return Screenshot(await capture())
    for _ in range(_ATTEMPTS):
        try:
            frames = await _Frames.open(page, session)
            covers = await frames.locate(secrets)
            if covers.boxes and min(corner) < 0:
                raise _Uncertain("Chromium ignores a clip that starts outside the document")
            image = await capture()
            if await frames.locate(secrets) != covers:
                raise _Uncertain("a secret moved while it was taken")
        except (_Uncertain, Error) as error:
            log.debug("A screenshot was discarded: %s", error)
            continue
        boxes = [box.moved(-corner[0], -corner[1]) for box in covers.boxes]
        return Screenshot(await run_for_recording(_painted_over, image, boxes) if boxes else image, covers)
    return None


@dataclass(frozen=True, slots=True)
class _Frame:
    """A frame, the DevTools session of the process that draws it, and an isolated world in it."""

    id: str
    session: CDPSession
    context_id: int
    parent_id: str | None
    # The outermost frame of its session, to whose viewport that session's coordinates refer.
    root_id: str

    async def measure(self, *arguments: object, node_id: int | None = None) -> Any:
        """Runs js/redaction.js in the frame, on a node if one is given."""
        target: dict[str, Any] = {"executionContextId": self.context_id}
        if node_id:
            resolved = await self.session.send("DOM.resolveNode", target | {"backendNodeId": node_id})
            target = {"objectId": resolved["object"]["objectId"]}
        call = {"functionDeclaration": _script(), "arguments": [{"value": one} for one in arguments]}
        answer = await self.session.send("Runtime.callFunctionOn", target | call | {"returnByValue": True})
        if "exceptionDetails" in answer:
            raise _Uncertain("a frame could not be measured")
        return answer["result"]["value"]


class _Frames:
    """All the frames of a page, in whichever process each is drawn. The main frame comes first."""

    def __init__(self, page: Page, frames: list[_Frame]) -> None:
        self._page, self._by_id = page, {frame.id: frame for frame in frames}

    @classmethod
    async def open(cls, page: Page, session: CDPSession) -> "_Frames":
        others = await asyncio.gather(*(_own_session(page, frame) for frame in page.frames[1:]))
        frames = []
        for one in (session, *filter(None, others)):
            tree = (await one.send("Page.getFrameTree"))["frameTree"]
            for frame in _frames_in(tree):
                world = await one.send("Page.createIsolatedWorld", {"frameId": frame["id"], "worldName": "redaction"})
                context_id = world["executionContextId"]
                frames.append(_Frame(frame["id"], one, context_id, frame.get("parentId"), tree["frame"]["id"]))
        return cls(page, frames)

    async def locate(self, secrets: Secrets) -> Covers:
        """Returns where the secrets are drawn now. Raises _Uncertain if any frame can't be searched."""
        frames = self._by_id
        measures = await asyncio.gather(*(frame.measure("frame") for frame in frames.values()))
        if sum(one["nodes"] for one in measures) > MAX_NODES:
            raise _Uncertain(f"the page has over {MAX_NODES:,} nodes")
        if sum(one["characters"] for one in measures) > MAX_CHARACTERS:
            raise _Uncertain(f"the page has over {MAX_CHARACTERS:,} characters")
        found: dict[str, list[DrawnSecret]] = {}
        for root in (frame for frame in frames.values() if frame.id == frame.root_id):
            snapshot = await root.session.send("DOMSnapshot.captureSnapshot", SNAPSHOT_OPTIONS)
            found |= await run_for_recording(drawn_secrets, snapshot, secrets)
        if found.keys() != frames.keys() or len(self._page.frames) > len(frames):
            raise _Uncertain("a frame came or went")

        viewports = dict(zip(frames, measures, strict=True))
        if (count := sum(map(len, found.values()))) > MAX_COVERS:
            raise _Uncertain(f"secrets are drawn in over {MAX_COVERS:,} places")
        boxes = []
        for frame_id, drawn in found.items():
            frame, root_corner = frames[frame_id], viewports[frame_id]["root"][:2]
            in_viewport = list[Box]()
            for one in drawn:
                if count <= _MAX_EXACT and one.characters and one.boxes:
                    node_id, start, end = one.characters
                    in_viewport += [Box(*box) for box in await frame.measure("characters", start, end, node_id=node_id)]
                else:
                    in_viewport += [box.moved(*root_corner) for box in one.boxes]
            boxes += await self._in_main_document(frame, [box for box in in_viewport if not box.is_empty], viewports)
        return Covers(boxes, frozenset(one.text for drawn in found.values() for one in drawn if one.text))

    async def _in_main_document(self, frame: _Frame, boxes: list[Box], viewports: dict[str, Any]) -> list[Box]:
        """Converts boxes in a frame's viewport. A frame that is scaled or rotated is covered whole instead."""
        while frame.parent_id:
            width, height = viewports[frame.id]["size"]
            boxes = [inside for box in boxes if not (inside := box.within(Box(0, 0, width, height))).is_empty]
            if not boxes:
                return []
            if (parent := self._by_id.get(frame.parent_id)) is None:
                raise _Uncertain("a frame came or went")
            owner = await parent.session.send("DOM.getFrameOwner", {"frameId": frame.id})
            model = await parent.session.send("DOM.getBoxModel", {"backendNodeId": owner["backendNodeId"]})
            quad = model["model"]["content"]
            x, y, xs, ys = quad[0], quad[1], quad[::2], quad[1::2]
            upright = [x, y, x + width, y, x + width, y + height, x, y + height]
            if all(abs(real - expected) <= 1 for real, expected in zip(quad, upright, strict=True)):
                boxes = [box.moved(x, y) for box in boxes]
            else:
                boxes = [Box(min(xs), min(ys), max(xs), max(ys))]
            frame = self._by_id[parent.root_id]
        # Unlike `scrollX`, this counts from the left edge on a right-to-left page too, as a screenshot's clip does.
        scrolled = (await frame.session.send("Page.getLayoutMetrics"))["cssLayoutViewport"]
        return [box.moved(scrolled["pageX"], scrolled["pageY"]) for box in boxes]


async def _own_session(page: Page, frame: Frame) -> CDPSession | None:
    """Returns a session for a frame that has a process of its own, or None for one that shares its parent's."""
    with suppress(Error):
        return await page.context.new_cdp_session(frame)
    return None


def _frames_in(tree: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield tree["frame"]
    for child in tree.get("childFrames", ()):
        yield from _frames_in(child)


@cache
def _script() -> str:
    return (Path(__file__).parent.with_name("js") / "redaction.js").read_text(encoding="utf-8")


def _painted_over(image: bytes, boxes: list[Box]) -> bytes:
    from PIL import Image, ImageDraw  # imported late, since most pages show no secret

    with Image.open(io.BytesIO(image), formats=("JPEG", "PNG")) as opened:
        painted, image_format = opened.convert("RGB"), opened.format
    draw, whole = ImageDraw.Draw(painted), Box(0, 0, *painted.size)
    for box in boxes:
        if not (cover := box.grown(_MARGIN).within(whole)).is_empty:
            draw.rectangle((*map(math.floor, cover[:2]), *map(math.ceil, cover[2:])), _COVER_COLOUR)
    painted.save(output := io.BytesIO(), image_format)
    return output.getvalue()
