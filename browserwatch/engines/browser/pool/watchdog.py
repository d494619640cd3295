"""Watches a browser's processes from outside. It ends a page's own when that freezes or takes too much memory."""

from collections.abc import Callable
from time import monotonic

import psutil

from browserwatch.engines.browser.pool.capacity import memory_limits
from browserwatch.engines.browser.pool.processes import ProcessGroup, Role, kill

# Chromium starts another network service by itself, but pages have then lost their requests and cookies.
_VITAL = ("driver", "network", "zygote")
_CALM_SECONDS, _ALERT_SECONDS = 0.2, 0.03


class Watchdog:
    def __init__(self, family: ProcessGroup, on_lost: Callable[[str], None], on_swamped: Callable[[str], None]) -> None:
        self._processes, self._on_lost, self._on_swamped = family, on_lost, on_swamped
        self.bytes_per_page, self._bytes_in_all = memory_limits()
        # When a renderer was last ended for each cause.
        self.too_large_at = self.frozen_at = float("-inf")
        # Whether a process that all pages share has come near the limit.
        self.was_strained = False

    def check_vitals(self) -> None:
        for process, role in list(self._processes.members.items()):
            if role in _VITAL:
                self._memory(process, role)

    def check_memory(self) -> float:
        """Answers how soon to check again."""
        members = dict(self._processes.members)
        used = {process: self._memory(process, role) for process, role in members.items()}
        if not used:
            return _CALM_SECONDS
        largest = max(used, key=lambda process: used[process][0])
        self.was_strained |= any(
            used[process][0] > self.bytes_per_page / 3 for process, role in members.items() if role != "renderer"
        )
        is_too_large = used[largest][0] > self.bytes_per_page
        if is_too_large or sum(own for _, own in used.values()) > self._bytes_in_all:
            if members[largest] == "renderer":
                self.too_large_at = monotonic() if is_too_large else self.too_large_at
                self._end(largest)
            else:
                self._on_swamped("ran out of memory")
        return _ALERT_SECONDS if used[largest][0] > self.bytes_per_page / 2 else _CALM_SECONDS

    def check_states(self) -> None:
        self._processes.find_members()
        for process, role in list(self._processes.members.items()):
            try:
                status = process.status()
            except psutil.Error:
                continue
            if role == "renderer" and status == psutil.STATUS_STOPPED:
                self.frozen_at = monotonic()
                self._end(process)
            elif status == psutil.STATUS_STOPPED:
                self._on_lost("froze")

    def _memory(self, process: psutil.Process, role: Role) -> tuple[int, int]:
        """All that it holds, and the part that it shares with no other."""
        try:
            memory = process.memory_info()
            if memory.rss:  # one that is dying has none
                return memory.rss, memory.rss - getattr(memory, "shared", 0)
        except psutil.AccessDenied:
            return 0, 0
        except psutil.NoSuchProcess:
            pass
        self._processes.members.pop(process, None)
        if role in _VITAL:
            self._on_lost("died")
        return 0, 0

    def _end(self, renderer: psutil.Process) -> None:
        kill(renderer)
        self._processes.members.pop(renderer, None)
