"""A SQLite database whose files change under it."""

import asyncio
import shutil
from contextlib import suppress

import pytest

from browserwatch.storage import database as database_module
from browserwatch.storage import sqlite
from browserwatch.storage.database import Database, DatabaseError
from tests.storage.samples import store, timeline


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "_WATCH_SECONDS", 0.01)
    monkeypatch.setattr(database_module, "_REOPEN_SECONDS", 0.01)
    return tmp_path / "data" / "history.db"


async def values_once_readable(database):
    async with asyncio.timeout(60):
        while True:
            with suppress(DatabaseError):
                return [value for _, value, *_ in await timeline(database)]
            await asyncio.sleep(0.01)


@pytest.mark.parametrize("suffix", ["", "-wal", "-shm", "-locks"])
async def test_deleting_any_file_stops_lock_holders_and_loses_nothing(path, suffix):
    async with Database(path) as database:
        await store(database, "a")
        with pytest.raises(DatabaseError, match="deleted, moved or replaced"):
            async with database.lock("m"):
                path.with_name(path.name + suffix).unlink()
                await asyncio.sleep(60)
        await values_once_readable(database)
        await store(database, "b", start=2)
        async with Database(path) as other:
            assert await values_once_readable(other) == ["a", "b"]
        assert {file.stat().st_mode & 0o077 for file in path.parent.iterdir()} == {0}


async def test_a_file_that_is_moved_without_its_log_is_still_whole(path, tmp_path):
    async with Database(path) as database:
        await store(database, "a")
        moved = path.rename(tmp_path / "moved.db")
        assert await values_once_readable(database) == ["a"]
    async with Database(moved) as database:
        assert await values_once_readable(database) == ["a"]


async def test_nothing_is_written_while_the_history_cannot_be_put_back(path, caplog):
    async with Database(path) as database:
        await store(database, "a")
        shutil.rmtree(path.parent)
        path.parent.write_text("a file in the way")
        async with asyncio.timeout(60):
            while "File exists" not in caplog.text:
                await asyncio.sleep(0.01)
        with pytest.raises(DatabaseError) as raised:
            await database.write(lambda db: None)
        assert raised.value.is_transient
        path.parent.unlink()
        assert await values_once_readable(database) == ["a"]
