"""Finds out whose selector is holding up a page that several monitors share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from browserwatch.engines.browser.page.isolated_world import IsolatedWorld
from browserwatch.model.errors import ReadError

QUERY_SECONDS = 1.0


class SlowQuery(Exception):
    """One monitor's query ran for too long or threw. It can't be interrupted, so the tab is of no further use."""

    def __init__(self, monitor: str) -> None:
        self.monitor = monitor


@asynccontextmanager
async def watch_queries(world: IsolatedWorld, is_shared: bool) -> AsyncIterator[None]:
    """Raises SlowQuery if the page is shared, and one monitor's query takes over QUERY_SECONDS or fails the visit."""
    running, timeout = "", asyncio.timeout(None)

    def on_query(monitor: str) -> None:
        nonlocal running
        if not timeout.expired():
            running = monitor
            timeout.reschedule(asyncio.get_running_loop().time() + QUERY_SECONDS if monitor else None)

    try:
        async with timeout:
            world.on_query = on_query if is_shared else None
            yield
    except (TimeoutError, ReadError):
        if running:
            raise SlowQuery(running) from None
        raise
    finally:
        world.on_query = None
