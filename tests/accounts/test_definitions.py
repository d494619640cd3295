from browserwatch.accounts import definitions, queries
from browserwatch.checks import store as check_store
from browserwatch.model.identity import Identity
from tests.storage.samples import store


async def test_a_deleted_monitors_history_is_found_and_purged(database):
    await database.write(queries.add, "shopper", "hash", False, 1)
    for key in ("shopper/kept", "shopper/gone"):
        await database.write(definitions.save, "monitor", Identity.parse(key), {"url": "http://a.example/"})
        await store(database, "a", name=key)
    assert [one.identity.qualified for one in await database.read(definitions.load, "shopper", ["gone"])] == [
        "shopper/gone"
    ]
    await database.write(definitions.remove, "monitor", Identity("shopper", "gone"))
    assert await database.read(definitions.orphans) == [("monitor", Identity("shopper", "gone"))]
    await database.write(definitions.purge, "monitor", Identity("shopper", "gone"))
    assert await database.read(check_store.revisions) == {"shopper/kept": 1}
