"""How many pages this machine, or this container, can render at once, and how much memory they may take."""

import ctypes
import gc
import os
from contextlib import suppress
from pathlib import Path

# A page spends most of its time waiting, so several share a core.
_PAGES_PER_CORE = 5
_OPEN_PER_WORKING = 3
_BYTES_PER_PAGE, _BYTES_RESERVED = 250e6, 400e6
# One Python process and one Playwright driver keep no more than this many busy.
_MAX_PAGES = 48
_MIN_PAGE_LIMIT, _MAX_PAGE_LIMIT = 500e6, 1500e6
_CGROUP = Path("/sys/fs/cgroup")


def page_limits(cgroup: Path = _CGROUP) -> tuple[int, int]:
    """How many pages may be at work, and how many may be open, counting those that only wait."""
    cores: float = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _numbers(cgroup / "cpu.max") or _numbers(cgroup / "cpu/cpu.cfs_quota_us", cgroup / "cpu/cpu.cfs_period_us")
    if quota:
        cores = min(cores, quota[0] / quota[1])
    fitting = max(1, int((_memory(cgroup) - _BYTES_RESERVED) / _BYTES_PER_PAGE))
    working = max(1, min(int(cores * _PAGES_PER_CORE), fitting, _MAX_PAGES))
    return working, min(fitting, working * _OPEN_PER_WORKING)


def memory_limits(cgroup: Path = _CGROUP) -> tuple[float, float]:
    """The bytes that one page may take, and all of a browser's processes together, before the kernel would step in."""
    memory = _memory(cgroup)
    per_page = min(max(memory * 0.4, _MIN_PAGE_LIMIT), _MAX_PAGE_LIMIT)
    return per_page, max(memory * 0.9 - _BYTES_RESERVED, _MIN_PAGE_LIMIT)


def give_back_memory() -> None:
    """Playwright's objects form cycles, and a few may be huge, while Python's collector goes by their number."""
    gc.collect()
    with suppress(AttributeError, OSError):  # only glibc has this, and holds on to what was freed without it
        ctypes.CDLL(None).malloc_trim(0)


def _memory(cgroup: Path) -> int:
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([installed, *_numbers(cgroup / "memory.max"), *_numbers(cgroup / "memory/memory.limit_in_bytes")])


def _numbers(*files: Path) -> list[int]:
    """Empty where there is no limit, which the kernel writes as `max` or -1."""
    try:
        words = [word for file in files for word in file.read_text().split()]
    except OSError:
        return []
    return [int(word) for word in words] if all(word.isdigit() for word in words) else []
