"""How the service's loops rest between rounds."""

import asyncio
from contextlib import suppress


async def until_set(event: asyncio.Event, at_most: float) -> None:
    """Returns when the event is set, or after that many seconds."""
    with suppress(TimeoutError):
        async with asyncio.timeout(at_most):
            await event.wait()
