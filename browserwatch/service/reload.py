"""Notices that the configuration file has changed."""

import asyncio
from contextlib import suppress
from pathlib import Path

_POLL_SECONDS = 1.0
_STILL_SECONDS = 0.3


class FileWatch:
    """It polls, which also sees a swapped symlink and a file on a mounted volume."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seen = self._signature()
        self._asked = asyncio.Event()

    def ask(self) -> None:
        """Counts as a change."""
        self._asked.set()

    async def change(self) -> None:
        """Returns once the file has changed and is no longer being written."""
        while not self._asked.is_set() and self._signature() == self._seen:
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._asked.wait()
        self._asked.clear()
        while (signature := self._signature()) != self._seen:
            self._seen = signature
            await asyncio.sleep(_STILL_SECONDS)

    def _signature(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
