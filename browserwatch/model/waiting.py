"""Lets a background loop wait for an event, with a timeout."""

import asyncio
from contextlib import suppress


async def until_set(event: asyncio.Event, at_most: float) -> None:
    """Returns when the event is set, or after `at_most` seconds."""
    with suppress(TimeoutError):
        async with asyncio.timeout(at_most):
            await event.wait()
