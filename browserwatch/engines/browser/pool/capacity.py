"""Works out how many pages this machine or container can render at once, and how much memory they may take."""

import ctypes
import gc
import os
from contextlib import suppress
from pathlib import Path

# A page spends most of its time waiting, so several share a core.
_PAGES_PER_CORE = 5
_OPEN_PAGES_PER_BUSY_PAGE = 3
_TYPICAL_BYTES_PER_PAGE, _BYTES_RESERVED = 250e6, 400e6
# One Python process and one Playwright driver keep no more than this many busy.
_MAX_PAGES = 48
_MIN_BYTES_PER_PAGE, _MAX_BYTES_PER_PAGE = 500e6, 1500e6
_CGROUP = Path("/sys/fs/cgroup")


def page_limits(cgroup: Path = _CGROUP) -> tuple[int, int]:
    """Returns how many pages may be busy at once, and how many may be open, counting those that only wait."""
    cores: float = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _read_limits(cgroup / "cpu.max") or _read_limits(
        cgroup / "cpu/cpu.cfs_quota_us", cgroup / "cpu/cpu.cfs_period_us"
    )
    if quota:
        cores = min(cores, quota[0] / quota[1])
    fit_in_memory = max(1, int((_total_memory(cgroup) - _BYTES_RESERVED) / _TYPICAL_BYTES_PER_PAGE))
    busy = max(1, min(int(cores * _PAGES_PER_CORE), fit_in_memory, _MAX_PAGES))
    return busy, min(fit_in_memory, busy * _OPEN_PAGES_PER_BUSY_PAGE)


def memory_limits(cgroup: Path = _CGROUP) -> tuple[float, float]:
    """Returns the bytes that one page, and a whole browser, may take. Both stay clear of the kernel's OOM killer."""
    memory = _total_memory(cgroup)
    per_page = min(max(memory * 0.4, _MIN_BYTES_PER_PAGE), _MAX_BYTES_PER_PAGE)
    return per_page, max(memory * 0.9 - _BYTES_RESERVED, _MIN_BYTES_PER_PAGE)


def release_memory() -> None:
    """Collects garbage and returns freed memory to the system.

    Playwright's objects form cycles and a few may be huge, while Python's collector is triggered only by their number.
    """
    gc.collect()
    with suppress(AttributeError, OSError):  # only glibc has this, and holds on to what was freed without it
        ctypes.CDLL(None).malloc_trim(0)


def _total_memory(cgroup: Path) -> int:
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min(
        [installed, *_read_limits(cgroup / "memory.max"), *_read_limits(cgroup / "memory/memory.limit_in_bytes")]
    )


def _read_limits(*files: Path) -> list[int]:
    """Returns the numbers in cgroup files, or none if there is no limit, which the kernel writes as `max` or -1."""
    try:
        words = [word for file in files for word in file.read_text().split()]
    except OSError:
        return []
    return [int(word) for word in words] if all(word.isdigit() for word in words) else []
