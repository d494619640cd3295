"""Chooses where work on untrusted content runs: on a thread if it is small and quick, and otherwise in a process."""

import logging
from collections.abc import Callable
from enum import IntEnum
from time import monotonic
from typing import TypeVar

from browserwatch.engines.sandbox import threads
from browserwatch.model.errors import ReadError
from browserwatch.model.monitor import Monitor
from browserwatch.model.patterns import OutOfTime

log = logging.getLogger(__name__)

T = TypeVar("T")

# A thread can't be interrupted inside one call into C, so it gets only input on which every such call is short.
MAX_THREAD_BYTES = 500_000
THREAD_SECONDS = 0.1
SHORT_SECONDS, SHORT_BYTES = 1.0, 300_000_000
_REMEMBER_SECONDS = 3600
_MAX_REMEMBERED = 10_000


class Tier(IntEnum):
    """Where work runs. Each has its own queue, so that quick work never waits behind slow work."""

    THREAD = 0
    SHORT_PROCESS = 1
    LONG_PROCESS = 2


# By monitor and function, the tier that the work lately needed, and until when it starts there.
_needed: dict[tuple[str, str, str], tuple[Tier, float]] = {}


async def run_limited(monitor: Monitor, function: Callable[..., T], *arguments: object, size: float) -> T:
    """Returns `function(*arguments)`, or raises ReadError if that passes the monitor's limits.

    `size` is the input's size in bytes. The function must be pure, since it starts again in the next tier whenever it
    outgrows one, and it must be possible to pickle it, its arguments and its result.
    """
    key = monitor.name, monitor.reading_digest, function.__qualname__
    tier, until = _needed.get(key, (Tier.THREAD, 0.0))
    if until < monotonic():
        tier = Tier.THREAD

    def move_up(to: Tier) -> None:
        log.debug("%s: %s starts again in a %s.", monitor.name, function.__name__, to.name.lower().replace("_", " "))
        if len(_needed) >= _MAX_REMEMBERED:
            del _needed[next(iter(_needed))]
        _needed[key] = to, monotonic() + _REMEMBER_SECONDS

    if tier is Tier.THREAD and size <= MAX_THREAD_BYTES:
        try:
            return await threads.run_briefly(THREAD_SECONDS, function, *arguments)
        except OutOfTime:
            move_up(Tier.SHORT_PROCESS)

    from browserwatch.engines.sandbox import processes  # most runs never need it

    if tier is not Tier.LONG_PROCESS:
        try:
            return await processes.run(
                Tier.SHORT_PROCESS, monitor.owner, SHORT_SECONDS, SHORT_BYTES, function, arguments
            )
        except (OutOfTime, MemoryError, processes.Died):
            move_up(Tier.LONG_PROCESS)
    memory = processes.max_bytes()
    try:
        return await processes.run(Tier.LONG_PROCESS, monitor.owner, monitor.timeout, memory, function, arguments)
    except OutOfTime:
        raise ReadError(
            "timeout",
            f"Working through the content took over {monitor.timeout:g} s of processor time. "
            "Watch something smaller, simplify any `regex` or `json`, or raise `timeout`.",
        ) from None
    except MemoryError:
        raise ReadError(
            "too_large",
            f"Working through the content took over {memory / 1e6:,.0f} MB of memory. "
            "Watch something smaller, or simplify any `regex` or `json`.",
        ) from None
    except processes.Died:
        raise ReadError(
            "too_large",
            "The process that works through the content was killed or could not start. "
            "Watch something smaller, or give browserwatch more memory.",
        ) from None
