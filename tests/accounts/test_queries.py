"""Tests the queries on users and credentials."""

import pytest

from browserwatch.accounts import queries
from browserwatch.model.users import RequestError


async def test_a_token_is_valid_until_it_expires_or_its_user_is_deleted(database):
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
