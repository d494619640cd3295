"""Lets checks that run at about the same time share one request for a script, stylesheet, image or font."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import Callable, Coroutine
from typing import Any

from browserwatch.model.monitor import Monitor
from browserwatch.model.recordings import Input

_SHARED_SECONDS = 10.0
_MAX_FILES = 20_000


class FileRequests:
    """The latest request for each file, with when it began."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._latest = OrderedDict[object, tuple[float, asyncio.Task[bool]]]()

    def since(self, previous_check_at: float) -> "SharedFiles":
        """Returns the requests that a check may rely on: recent ones, and none from before its previous check."""
        return SharedFiles(self, max(previous_check_at, self._clock() - _SHARED_SECONDS))

    def request(self, key: object, since: float, ask: Callable[[], Coroutine[Any, Any, bool]]) -> asyncio.Task[bool]:
        now, (began, task) = self._clock(), self._latest.get(key, (since, None))
        if task is None or not since < began <= now:
            self._latest[key] = now, (task := asyncio.create_task(ask()))
            self._latest.move_to_end(key)
        while len(self._latest) > _MAX_FILES or next(iter(self._latest.values()))[0] < now - _SHARED_SECONDS:
            self._latest.popitem(last=False)
        return task


class SharedFiles:
    def __init__(self, requests: FileRequests, since: float) -> None:
        self._requests, self._since = requests, since

    async def is_same(self, monitor: Monitor, recorded: Input, ask: Callable[[], Coroutine[Any, Any, bool]]) -> bool:
        """Returns True if the file is as recorded, by a request that `ask` makes or that another check has just made.

        False says nothing: the input may not be one to share.
        """
        headers = recorded.headers
        is_file = recorded.is_media or recorded.kind in ("script", "stylesheet")
        is_personal = "set-cookie" in headers or re.search(
            "private|no-store|cookie|referer", f"{headers.get('cache-control')} {headers.get('vary')}".lower()
        )
        varies = recorded.request_gaps or recorded.body_template or recorded.head_template
        if not is_file or is_personal or varies or recorded.has_failed:
            return False
        # Only monitors that could use the same tab send the same request.
        sender = monitor.tab_kind or monitor.load_digest
        key = sender, recorded.url, recorded.digest, headers.get("etag"), headers.get("content-length")
        return await asyncio.shield(self._requests.request(key, self._since, ask))
