import asyncio
import subprocess
import sys

import pytest

from browserwatch.storage.database import Database, DatabaseError
from tests.postgres import ask

PROBE = """
import asyncio, pathlib, sys
from browserwatch.storage.database import Database

async def probe(given):
    async with Database(given if "://" in given else pathlib.Path(given)) as database:
        print(await database.is_locked("m"))

asyncio.run(probe(sys.argv[1]))
"""


async def is_locked_for_others(database):
    await database.is_locked("another")  # so that a release has reached the server
    command = [sys.executable, "-c", PROBE, str(database.location)]
    return await asyncio.to_thread(subprocess.check_output, command, text=True) == "True\n"


async def test_a_lock_holds_against_another_process_until_it_is_released(database):
    async with database.lock("m"):
        assert await is_locked_for_others(database)
    assert not await is_locked_for_others(database)


async def test_tasks_hold_a_lock_one_at_a_time_and_a_cancelled_one_leaves_nothing_locked(database):
    inside = []

    async def hold():
        async with database.lock("m"):
            inside.append("in")
            await asyncio.sleep(0)
            inside.append("out")

    await asyncio.gather(hold(), hold(), hold())
    assert inside == ["in", "out"] * 3
    for steps in range(4):
        task = asyncio.create_task(hold())
        for _ in range(steps):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
    assert not await is_locked_for_others(database)


async def test_holders_are_stopped_when_the_server_takes_their_locks(postgres):
    async with Database(url := postgres.new_database()) as database:
        with pytest.raises(DatabaseError, match="can't be used"):
            async with database.lock("a"), database.lock("m"):
                here = "(SELECT oid FROM pg_database WHERE datname = current_database())"
                ask(
                    url,
                    f"SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND database = {here}",
                )
                await asyncio.sleep(90)
        async with database.lock("m"):
            assert await is_locked_for_others(database)
