"""Tests that no credential outlives a change to the account that it raced. `other` stands for a second process."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from browserwatch.accounts import queries
from browserwatch.accounts.auth import Accounts
from browserwatch.model.users import RequestError
from browserwatch.storage.database import Database
from browserwatch.storage.tables import CredentialRow

OLD, NEW, CHOSEN = "the old password", "the new password", "the intruder's password"

GRANTS = {
    "sign-in": lambda accounts, user, link: accounts.sign_in("first", OLD, ""),
    "token": lambda accounts, user, link: accounts.add_token(user, "kept"),
    "link": lambda accounts, user, link: accounts.follow_link(link),
    "password change": lambda accounts, user, link: accounts.change_password(user, OLD, CHOSEN, "", ""),
    "new administrator": lambda accounts, user, link: accounts.add("spare", CHOSEN, True, by=user),
    "another's password": lambda accounts, user, link: accounts.edit("admin", CHOSEN, by=user),
    "promotion": lambda accounts, user, link: accounts.edit("first", None, True, by=user),
}


async def remove(database):
    await database.write(lambda db: queries.remove(db, queries.get_user(db, "first")))


async def recreate(database):
    await remove(database)
    await Accounts(database).add("first", NEW, True)


CHANGES = {
    "reset": lambda database: Accounts(database).edit("first", NEW),
    "demotion": lambda database: Accounts(database).edit("first", None, False),
    "removal": remove,
    "recreation": recreate,
}


@pytest.fixture
async def other(database, location):
    async with Database(location) as opened:
        yield opened


def everything(db):
    users = [queries.find_with_password_hash(db, user.name) for user in queries.list_users(db)]
    return users, sorted(db.execute(CredentialRow.select(CredentialRow.digest)))


@pytest.mark.parametrize("change", CHANGES)
async def test_a_grant_is_refused_if_the_account_changed_after_it_was_authorized(database, other, change, monkeypatch):
    accounts, write = Accounts(database), database.write
    await accounts.add("admin", OLD, True)
    hashed = (await database.read(queries.find_with_password_hash, "admin"))[1]
    after_the_change = []

    async def write_after_the_change(*arguments):
        monkeypatch.undo()
        await CHANGES[change](other)
        after_the_change.append(await other.read(everything))
        return await write(*arguments)

    for name, grant in GRANTS.items():
        link = await accounts.create_sign_in_link(await write(queries.add, "first", hashed, True, 1))
        user = await accounts.authenticate("session", await accounts.follow_link(link))
        monkeypatch.setattr(database, "write", write_after_the_change)
        with pytest.raises(RequestError, match="has just been changed"):
            await grant(accounts, user, link)
        assert await database.read(everything) == after_the_change.pop(), name
        if change != "removal":
            await remove(database)


async def test_a_reset_that_starts_during_a_sign_ins_transaction_ends_its_session(database, other, monkeypatch):
    accounts, loop, grant, resets = Accounts(database), asyncio.get_running_loop(), queries.grant, []
    await accounts.add("first", OLD, False)

    def grant_during_a_reset(*arguments):
        resets.append(asyncio.run_coroutine_threadsafe(Accounts(other).edit("first", NEW), loop))
        # The reset ought to block until this transaction ends. If it doesn't, this lets it finish first.
        wait(resets, timeout=1)
        return grant(*arguments)

    monkeypatch.setattr(queries, "grant", grant_during_a_reset)
    session = await accounts.sign_in("first", OLD, "")
    await asyncio.wrap_future(resets[0])
    assert await accounts.authenticate("session", session) is None


async def test_signing_in_does_not_wait_for_the_default_executor(tmp_path):
    loop, release = asyncio.get_running_loop(), threading.Event()
    async with Database(tmp_path / "history.db") as database:
        accounts = Accounts(database)
        loop.set_default_executor(ThreadPoolExecutor(1))
        busy = loop.run_in_executor(None, release.wait, 30)
        await accounts.add("first", OLD, False)
        assert await accounts.sign_in("first", OLD, "")
        release.set()
        assert await busy
