import asyncio
from contextlib import asynccontextmanager

import pytest

from browserwatch.checks.checker import Checker
from browserwatch.config.settings import Config, Settings
from browserwatch.engines.reader import Reader
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.model.monitor import Monitor
from browserwatch.scheduling import job_queue
from browserwatch.scheduling.dispatcher import Dispatcher
from browserwatch.storage.database import Database
from tests.conftest import Clock

GROUP = [Monitor(name="m", url="http://a.example/", fail_after=1)]


@pytest.fixture
async def database(postgres):
    async with Database(postgres.new_database()) as opened:
        yield opened


@asynccontextmanager
async def in_background(job):
    task = asyncio.create_task(job)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def until(condition):
    async with asyncio.timeout(90):
        while not condition():
            await asyncio.sleep(0.02)


def dispatcher_for(database, clock):
    return Dispatcher(Checker(Config(Settings(), {}), database, Reader(BrowserSettings())), database, clock)


async def test_with_no_worker_a_check_waits_and_then_fails(database, caplog):
    dispatcher = dispatcher_for(database, clock := Clock())
    async with in_background(dispatcher.run()):
        waiting = asyncio.create_task(dispatcher.check(GROUP, None))
        await until(lambda: "No worker is running" in caplog.text)
        assert not waiting.done()
        clock.now += 121
        assert await waiting is None
        [state] = await dispatcher.check(GROUP, None)
    assert state.failing_alerted and "browserwatch worker" in state.failure.message


async def test_a_check_that_no_worker_finishes_is_tried_again_and_then_fails(database):
    async def decline(versions):
        raise ValueError

    dispatcher = dispatcher_for(database, clock := Clock())
    async with (
        in_background(dispatcher.run()),
        in_background(job_queue.work(database, {"browser": 1, "http": 1}, decline)),
    ):
        await until(lambda: dispatcher.stats.workers)
        assert [await dispatcher.check(GROUP, None), await dispatcher.check(GROUP, None)] == [None, None]
        clock.now += 121
        [state] = await dispatcher.check(GROUP, None)
    assert state.failing_alerted and "same file" in state.failure.message
