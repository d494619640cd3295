"""Marks as `slow` every test that starts a browser, a server or another program. `make quick` runs the rest.

A test is slow if its code names one of STARTERS, or if that of a fixture or test helper that it uses does, at any
depth. A run without slow tests also enforces the rule: there, starting a program or listening on a port fails.
"""

import inspect
import socket
import subprocess
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType

import pytest

PROGRAM_STARTERS = {"subprocess", "create_subprocess_exec", "multiprocessing"}
SERVER_STARTERS = {"bind", "create_server", "start_server", "TCPSite", "ThreadingHTTPServer", "Controller"}
BROWSER_STARTERS = {"Reader", "Pool", "async_playwright", "sync_playwright"}
STARTERS = PROGRAM_STARTERS | SERVER_STARTERS | BROWSER_STARTERS

_ONLY_QUICK_TESTS = pytest.StashKey[bool]()


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: starts a browser, a server or another program")


def pytest_itemcollected(item):
    # pytest has no public way to a test's fixture functions.
    fixtures = (definition.func for some in item._fixtureinfo.name2fixturedefs.values() for definition in some)
    test = item.function.hypothesis.inner_test if hasattr(item.function, "hypothesis") else item.function
    if any(map(_starts_something, filter(_is_test_code, (test, *fixtures)))):
        item.add_marker("slow")


def pytest_collection_finish(session):
    # In a mixed run the shared browser may restart in the background, during any test.
    session.config.stash[_ONLY_QUICK_TESTS] = not any(item.get_closest_marker("slow") for item in session.items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    return (yield from _guarded(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    return (yield from _guarded(item))


def _guarded(item):
    """Runs one phase of a test, which fails if it starts something even where the code catches the error."""
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise PermissionError("Only a slow test may do this.")

    with pytest.MonkeyPatch.context() as patch:
        if item.config.stash[_ONLY_QUICK_TESTS]:
            patch.setattr(subprocess.Popen, "_execute_child", refuse)
            patch.setattr(socket.socket, "listen", refuse)
        try:
            return (yield)
        finally:
            if attempts:
                pytest.fail("This quick test starts a program or a server. Avoid that, or add @pytest.mark.slow.")


@cache
def _starts_something(root: FunctionType) -> bool:
    pending, seen = [root], set()
    while pending:
        if (code := inspect.unwrap(pending.pop())) in seen:
            continue
        seen.add(code)
        if isinstance(code, type):
            pending += filter(_is_test_code, code.__bases__)
            pending += (method for _, method in inspect.getmembers(code, inspect.isfunction) if _is_test_code(method))
        elif isinstance(code, FunctionType):
            for name, value in _names_used_by(code):
                if _is_test_code(value):
                    pending.append(value)
                elif name in STARTERS:
                    return True
    return False


def _names_used_by(function: FunctionType) -> Iterator[tuple[str, object]]:
    """Yields each name in a function, with what it means in the function's module or in a test module used there."""
    names, scope = set(_names_in(function.__code__)), dict(function.__globals__)
    for module in [scope.get(name) for name in names]:
        if isinstance(module, ModuleType) and module.__name__.startswith("tests."):
            scope = vars(module) | scope
    return ((name, scope.get(name)) for name in names)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_test_code(value: object) -> bool:
    return isinstance(value, FunctionType | type) and value.__module__.startswith("tests.")
