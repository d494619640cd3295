"""Ends the process of a test that is still running at twice its time limit.

pytest-timeout interrupts a test once, with a signal, so that fixtures can still stop what they started. That is not
enough for a test that swallows the interruption, or whose teardown hangs after a failure. Under xdist the test is
reported as failed, and a new worker runs the rest.
"""

import threading

import pytest
import pytest_timeout

_WATCHDOG = pytest.StashKey[threading.Timer]()


@pytest.hookimpl(wrapper=True)
def pytest_timeout_set_timer(item, settings):
    watchdog = item.stash[_WATCHDOG] = threading.Timer(
        2 * settings.timeout, pytest_timeout.timeout_timer, (item, settings)
    )
    watchdog.daemon = True
    watchdog.start()
    return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    try:
        return (yield)
    finally:
        if _WATCHDOG in item.stash:
            item.stash[_WATCHDOG].cancel()
