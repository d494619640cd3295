"""Watches a browser's processes from outside, and kills a renderer that freezes or takes too much memory."""

from collections.abc import Callable
from time import monotonic

import psutil

from browserwatch.engines.browser.pool.capacity import memory_limits
from browserwatch.engines.browser.pool.processes import ProcessGroup, Role, kill

# The instance is lost if one of these dies.
# Chromium starts another network service by itself, but pages have then lost their requests and cookies.
_ESSENTIAL_ROLES = ("driver", "network", "zygote")
_POLL_SECONDS, _FAST_POLL_SECONDS = 0.2, 0.03


class Watchdog:
    """Calls `on_lost` or `on_overloaded` when the trouble is in a process that all pages share."""

    def __init__(
        self, processes: ProcessGroup, on_lost: Callable[[str], None], on_overloaded: Callable[[str], None]
    ) -> None:
        self._processes, self._on_lost, self._on_overloaded = processes, on_lost, on_overloaded
        self.bytes_per_page, self._bytes_per_browser = memory_limits()
        # When a renderer was last killed for each cause.
        self.too_large_at = self.frozen_at = float("-inf")
        # Whether a process that all pages share has come near the limit.
        self.was_near_limit = False

    def check_essential_processes(self) -> None:
        """Calls `on_lost` if an essential process has died."""
        for process, role in list(self._processes.members.items()):
            if role in _ESSENTIAL_ROLES:
                self._measure(process, role)

    def check_memory(self) -> float:
        """Acts on the largest process if it, or the whole browser, is over its limit. Returns when to check again."""
        members = dict(self._processes.members)
        used = {process: self._measure(process, role) for process, role in members.items()}
        if not used:
            return _POLL_SECONDS
        largest = max(used, key=lambda process: used[process][0])
        self.was_near_limit |= any(
            used[process][0] > self.bytes_per_page / 3 for process, role in members.items() if role != "renderer"
        )
        is_too_large = used[largest][0] > self.bytes_per_page
        if is_too_large or sum(private for _, private in used.values()) > self._bytes_per_browser:
            if members[largest] == "renderer":
                self.too_large_at = monotonic() if is_too_large else self.too_large_at
                self._kill_renderer(largest)
            else:
                self._on_overloaded("ran out of memory")
        return _FAST_POLL_SECONDS if used[largest][0] > self.bytes_per_page / 2 else _POLL_SECONDS

    def check_for_stopped_processes(self) -> None:
        """Kills a renderer that a signal has stopped, and calls `on_lost` for any other stopped process."""
        self._processes.find_members()
        for process, role in list(self._processes.members.items()):
            try:
                status = process.status()
            except psutil.Error:
                continue
            if role == "renderer" and status == psutil.STATUS_STOPPED:
                self.frozen_at = monotonic()
                self._kill_renderer(process)
            elif status == psutil.STATUS_STOPPED:
                self._on_lost("froze")

    def _measure(self, process: psutil.Process, role: Role) -> tuple[int, int]:
        """Returns a process's resident and private bytes. A dead one is dropped, and reported if it is essential."""
        try:
            memory = process.memory_info()
            if memory.rss:  # a dying process has none
                return memory.rss, memory.rss - getattr(memory, "shared", 0)
        except psutil.AccessDenied:
            return 0, 0
        except psutil.NoSuchProcess:
            pass
        self._processes.members.pop(process, None)
        if role in _ESSENTIAL_ROLES:
            self._on_lost("died")
        return 0, 0

    def _kill_renderer(self, renderer: psutil.Process) -> None:
        kill(renderer)
        self._processes.members.pop(renderer, None)
