"""The threads for work on page content. The default executor resolves names and sends alerts, so it gets none."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import monotonic, thread_time
from types import FrameType
from typing import TypeVar

from browserwatch.model import patterns

T = TypeVar("T")

_FOR_CHECKS = ThreadPoolExecutor(4, "extraction")
_FOR_RECORDINGS = ThreadPoolExecutor(2, "recordings")
_FOR_REQUESTS = ThreadPoolExecutor(4, "requests")
# Code that is safe to leave at any point. Other libraries may hold a lock, or be half way through filling a cache.
_INTERRUPTIBLE = ("browserwatch.", "json.", "jsonpath_rfc9535.", "regex._regex_core")


async def run_for_request(function: Callable[..., T], *arguments: object) -> T:
    """Runs work that a person has asked for, such as a comparison, where neither checks nor alerts wait for it."""
    return await asyncio.get_running_loop().run_in_executor(_FOR_REQUESTS, function, *arguments)


async def run_for_recording(function: Callable[..., T], *arguments: object) -> T:
    """Runs work on a page's recorded inputs. It can't be stopped, so it must be linear in input of bounded size."""
    return await asyncio.get_running_loop().run_in_executor(_FOR_RECORDINGS, function, *arguments)


async def run_briefly(seconds: float, function: Callable[..., T], *arguments: object) -> T:
    """Runs a function on a thread, and raises OutOfTime once it has used `seconds` of processor time."""
    return await asyncio.get_running_loop().run_in_executor(_FOR_CHECKS, _call, seconds, function, arguments)


def _call(seconds: float, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
    """A thread can't be killed, so a profiling hook ends the function from inside, at its next call of a built-in."""
    began, check_at, modules = thread_time(), monotonic() + seconds, len(sys.modules)

    def check(frame: FrameType, event: str, _: object) -> None:
        nonlocal began, check_at, modules
        # The wall clock is the cheaper one to read, and never runs slower than the thread's.
        if event != "c_call" or monotonic() < check_at:
            return
        if len(sys.modules) != modules:  # importing a library on first use is not the content's fault
            began, modules = thread_time(), len(sys.modules)
        left = seconds - (thread_time() - began)
        check_at = monotonic() + left
        if left < 0 and frame.f_globals.get("__name__", "").startswith(_INTERRUPTIBLE):
            raise patterns.OutOfTime

    with patterns.trial(seconds):
        sys.setprofile(check)
        try:
            return function(*arguments)
        finally:
            sys.setprofile(None)
