"""Lists, adds, edits and deletes users on an administrator's behalf."""

from browserwatch.accounts import definitions, queries
from browserwatch.accounts.auth import Accounts
from browserwatch.model.users import User
from browserwatch.service.service import Service
from browserwatch.storage.database import Connection


class Users:
    """The operations on users. In each, `user` is the one who asks, and must be an administrator."""

    def __init__(self, service: Service, accounts: Accounts) -> None:
        self._service, self._accounts = service, accounts

    async def list_all(self, user: User) -> list[User]:
        user.must_be_admin()
        return await self._service.database.read(queries.list_users)

    async def find(self, user: User, name: str) -> User:
        user.must_be_admin()
        return await self._service.database.read(queries.get_user, name)

    async def add(self, user: User, name: str, password: str, admin: bool) -> User:
        user.must_be_admin()
        await self._service.catalog.wait_for_purge(name)
        return await self._accounts.add(name, password, admin, by=user)

    async def edit(self, user: User, name: str, password: str | None, admin: bool | None) -> User:
        """Sets a user's password, role or both. A new role at once changes which addresses their monitors may reach."""
        user.must_be_admin()
        edited = await self._accounts.edit(name, password, admin, by=user)
        if admin is not None:
            async with self._service.editing() as config:
                await self._service.catalog.load(config.settings, name)
        return edited

    async def delete(self, user: User, name: str) -> None:
        """Deletes a user with their monitors, history and receivers."""
        user.must_be_admin()

        def remove(db: Connection) -> None:
            queries.remove(db, queries.get_user(db, name))
            definitions.remove_all(db, name)

        async with self._service.editing():
            await self._accounts.write_as(user, remove)
            self._service.catalog.remove_all_of(name)
