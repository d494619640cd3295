"""Puts the text of a page's frames into its whole-page text, where the in-page code has marked their places."""

import re
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from browserwatch.engines.browser.page.isolated_world import IsolatedWorld
from browserwatch.engines.browser.page.queries import PageQuery, QueryResult
from browserwatch.engines.browser.page.tab import Tab
from browserwatch.model import limits
from browserwatch.model.errors import ReadError

FRAME_MARK = re.compile("\ufdd2(\\d+)\ufdd2")

# Runs queries in a frame. It returns None if the frame has no text to give, as when it shows an error.
ReadFrame = Callable[[IsolatedWorld, list[PageQuery]], Awaitable[list[QueryResult] | None]]


class FrameTexts:
    """Reads the frames for one observation, however deeply they are nested."""

    def __init__(self, tab: Tab, read_frame: ReadFrame) -> None:
        self._tab, self._read_frame = tab, read_frame
        self._count = 0

    async def fill_in(self, world: IsolatedWorld, queries: list[PageQuery], results: list[QueryResult]) -> None:
        """Edits the results of a document's queries, so that each frame's mark becomes the frame's text."""
        texts: dict[tuple[int, str, int], str] = {}
        for number in sorted({number for result in results for number in result.get("frames", ())}):
            asking = [place for place, result in enumerate(results) if number in result.get("frames", ())]
            inner = await self._read(world, number, [embedded_query(queries[place]) for place in asking])
            for place, result in zip(asking, inner, strict=False):
                _pass_up(result, results[place], number)
                texts |= {(place, name, number): "".join(found["pieces"]) for name, found in _found(result)}
        for place, result in enumerate(results):
            for name, found in _found(result) if result.get("frames") else ():
                if queries[place]["values"][name].get("whole_page") and found["pieces"]:
                    parts = FRAME_MARK.split(found["pieces"][0])
                    parts[1::2] = [texts.get((place, name, int(number)), "") for number in parts[1::2]]
                    found["pieces"] = ["".join(parts)]

    async def _read(self, parent: IsolatedWorld, number: int, queries: list[PageQuery]) -> list[QueryResult]:
        self._count += 1
        if self._count > limits.FRAMES:
            raise ReadError("too_large", f"The page shows over {limits.FRAMES} frames. Narrow the value with `select`.")
        world = await self._tab.embedded_world(parent, number)
        if world is None or (results := await self._read_frame(world, queries)) is None:
            return []
        await self.fill_in(world, queries, results)
        return results


def embedded_query(query: PageQuery) -> PageQuery:
    """Returns the part of a query that goes on into the document's frames."""
    values = {name: spec for name, spec in query["values"].items() if spec.get("whole_page")}
    return query | {"values": values, "wait_for": [], "frames": []}


def _found(result: QueryResult) -> Iterator[tuple[str, dict[str, Any]]]:
    yield from result.get("found", {}).items()


def _pass_up(inner: QueryResult, outer: QueryResult, number: int) -> None:
    if "too_large" in inner:
        outer["too_large"] = True
    outer["left_out"] += inner.get("left_out", [])
    outer.setdefault("embedded", {})[number] = {key: inner[key] for key in ("scroll", "embedded") if key in inner}
