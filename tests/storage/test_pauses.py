"""Stored pauses, on both kinds of database."""

import json
from dataclasses import replace

import pytest

from browserwatch.accounts import definitions, queries
from browserwatch.checks import store as check_store
from browserwatch.model.identity import Identity
from browserwatch.model.pauses import Pause
from browserwatch.storage import pauses
from browserwatch.storage.database import Database, DatabaseError
from browserwatch.storage.tables import DefinitionRow
from tests.storage.samples import record, store


async def test_a_pause_is_replaced_and_ends_on_time_but_a_stop_by_once_stays(database):
    names = [f"m{number}" for number in range(450)]
    await database.write(pauses.save, names, Pause("request", 1))
    await database.write(pauses.save, ["m0"], Pause("once", 2))
    await database.write(pauses.save, names, Pause("request", 3, 10))
    assert len((await database.read(pauses.load, 9.9, names)).stored) == 450
    assert (await database.read(pauses.load, 10)).stored == {"m0": Pause("once", 2)}
    await database.write(pauses.delete_ended, 10)
    assert (await database.read(pauses.load, 0)).stored == {"m0": Pause("once", 2)}


async def test_once_stops_a_monitor_with_its_alert_or_not_at_all(database):
    await store(database, "a")
    change = replace(await record(database, "b", 2), pauses_monitor=True)
    with pytest.raises(DatabaseError):
        await database.write(check_store.store, [replace(change, receivers=("team", None))])
    assert (await database.read(pauses.load, 3)).stored == {}
    await database.write(check_store.store, [change])
    assert (await database.read(pauses.load, 3)).stored == {"m": Pause("once", 2)}


async def test_an_upgrade_turns_a_users_paused_key_into_a_pause(location):
    def as_before_the_migration(db):
        queries.add(db, "ann", "hash", False, 1)
        for name, keys in {"off": {"paused": True}, "on": {"paused": False}, "plain": {}}.items():
            definitions.save(db, "monitor", Identity("ann", name), {"url": "http://a.example/", **keys})
        db.execute_sql("DROP TABLE pause")
        db.execute_sql("ALTER TABLE entry DROP COLUMN units")
        db.execute_sql("DELETE FROM schema_migration WHERE name = '0010_pauses_and_units'")

    async with Database(location) as database:
        await database.write(as_before_the_migration)
    async with Database(location) as database:
        assert (await database.read(pauses.load, 0)).stored == {"ann/off": Pause("request")}
        stored = await database.read(lambda db: list(db.execute(DefinitionRow.select(DefinitionRow.settings))))
        assert [json.loads(one) for (one,) in stored] == [{"url": "http://a.example/"}] * 3
