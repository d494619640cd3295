"""What runs in a child process: it sets its own limits, and ends itself if its parent goes."""

import os
import resource
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NoReturn, TypeVar

import psutil

from browserwatch.engines.browser.pool.capacity import release_memory
from browserwatch.model.patterns import OutOfTime

T = TypeVar("T")

_KILL_AFTER_SECONDS = 1.0
_PARENT_POLL_SECONDS = 0.2
_RELEASE_ABOVE_BYTES = 150_000_000


def call_within_limits(
    parent: int, seconds: float, memory: float, function: Callable[..., T], arguments: tuple[object, ...]
) -> T:
    """Calls the function. Raises OutOfTime after `seconds` of processor time, and MemoryError past `memory` bytes."""
    _set_up(parent)
    process, before = psutil.Process(), resource.getrlimit(resource.RLIMIT_AS)
    limit = process.memory_info().vms + int(memory)
    if before[0] == resource.RLIM_INFINITY or limit < before[0]:
        resource.setrlimit(resource.RLIMIT_AS, (limit, before[1]))
    signal.setitimer(signal.ITIMER_PROF, seconds)
    # This signal has no handler, so it kills the process even inside a call into C that never returns.
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds + _KILL_AFTER_SECONDS)
    try:
        return function(*arguments)
    except (MemoryError, OutOfTime) as error:
        exceeded = type(error)  # raised below, once the traceback has let go of what the function built
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        resource.setrlimit(resource.RLIMIT_AS, before)
    if process.memory_info().rss > _RELEASE_ABOVE_BYTES:
        release_memory()
    raise exceeded


@cache
def _set_up(parent: int) -> None:
    # A terminal sends these to the whole process group. The parent decides what they mean.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGPROF, _raise_out_of_time)
    os.nice(10)
    with suppress(OSError):  # if memory runs out, Linux kills this process before the service or the browser
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _raise_out_of_time(*_: object) -> NoReturn:
    raise OutOfTime


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_PARENT_POLL_SECONDS)
    os._exit(1)
