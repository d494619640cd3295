"""Users, and what they have made."""

import pytest

from browserwatch.accounts import definitions, queries
from browserwatch.checks import store as check_store
from browserwatch.model.identity import Identity
from browserwatch.model.users import RequestError
from tests.storage.samples import store


async def test_a_token_stands_for_its_user_until_it_expires_or_the_user_goes(database):
    await database.write(queries.add, "admin", "hash", True, 1)
    user = await database.write(queries.add, "shopper", "hash", False, 2)
    await database.write(queries.grant, user, "token", "digest", 3, 10)
    assert [await database.read(queries.credential_owner, "token", "digest", now) for now in (12, 13)] == [
        (user, None),
        None,
    ]
    await database.write(queries.remove, user)
    assert await database.read(queries.credential_owner, "token", "digest", 12) is None


async def test_the_only_administrator_stays_one(database):
    admin = await database.write(queries.add, "admin", "hash", True, 1)
    with pytest.raises(RequestError, match="only administrator"):
        await database.write(queries.set_admin, admin, False)
    assert await database.read(queries.list_users) == [admin]


async def test_a_name_that_no_database_could_hold_is_just_unknown(database):
    assert await database.read(queries.find_with_password_hash, "nul\0") is None


async def test_a_deleted_monitors_history_is_found_and_swept(database):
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
