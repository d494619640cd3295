import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from browserwatch.checks.checker import Checker
from browserwatch.config.settings import Config, Settings
from browserwatch.engines.reader import Reader
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.model.monitor import Monitor
from browserwatch.scheduling import job_queue
from browserwatch.scheduling.dispatcher import Dispatcher
from browserwatch.scheduling.fitness import WorkerStatus, settings_digest
from browserwatch.storage.database import Database
from tests.conftest import Clock

GROUP = [Monitor(name="m", url="http://a.example/", fail_after=1)]
CONFIG = Config(Settings(), {})
FIT = WorkerStatus("here", settings_digest(CONFIG), browser_works=True)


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


def dispatcher_for(database, clock, file_config=lambda: CONFIG):
    return Dispatcher(Checker(CONFIG, database, Reader(BrowserSettings())), database, file_config, clock)


def worker(database, status, handle):
    return in_background(job_queue.work(database, {"browser": 1, "http": 1}, status, handle))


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
    async def decline(versions, accept):
        raise ValueError

    dispatcher = dispatcher_for(database, clock := Clock())
    async with (
        in_background(dispatcher.run()),
        worker(database, lambda: FIT, decline),
    ):
        await until(lambda: dispatcher.stats.workers)
        assert [await dispatcher.check(GROUP, None), await dispatcher.check(GROUP, None)] == [None, None]
        clock.now += 121
        [state] = await dispatcher.check(GROUP, None)
    assert state.failing_alerted and "has finished" in state.failure.message


@pytest.mark.parametrize(
    ("unfit", "reason", "advice"),
    [
        (replace(FIT, settings_digest="old"), "settings", "same file"),
        (replace(FIT, browser_works=False), "browser", "doctor"),
    ],
)
async def test_with_only_an_unfit_worker_checks_fail_until_it_is_mended(database, caplog, unfit, reason, advice):
    status, taken = unfit, []

    async def take(versions, accept):
        taken.extend(versions)

    dispatcher = dispatcher_for(database, clock := Clock())
    async with in_background(dispatcher.run()), worker(database, lambda: status, take):
        waiting = asyncio.create_task(dispatcher.check(GROUP, None))
        await until(lambda: dispatcher.unfit_workers()[reason] == 1 and "A worker on here" in caplog.text)
        clock.now += 121
        assert await waiting is None
        [state] = await dispatcher.check(GROUP, None)
        assert state.failing_alerted and advice in state.failure.message and taken == []

        status = FIT
        await until(lambda: not any(dispatcher.unfit_workers().values()))
        await dispatcher.check(GROUP, None)
    assert taken == ["m"]


async def test_a_job_that_waited_through_an_edit_is_given_back(database, caplog):
    config = CONFIG
    dispatcher = dispatcher_for(database, Clock(), lambda: config)
    waiting = asyncio.create_task(dispatcher.check(GROUP, None))
    async with in_background(dispatcher.run()):
        await until(lambda: "No worker is running" in caplog.text)
        config = replace(CONFIG, monitors={"m": GROUP[0]})
        assert await waiting is None
