"""What an administrator may do to users."""

from browserwatch.accounts import definitions, queries
from browserwatch.accounts.auth import Accounts
from browserwatch.model.users import User
from browserwatch.service.service import Service
from browserwatch.storage.database import Connection


class Users:
    def __init__(self, service: Service, credentials: Accounts) -> None:
        self._service, self._accounts = service, credentials

    async def everyone(self, user: User) -> list[User]:
        user.must_be_admin()
        return await self._service.database.read(queries.users)

    async def find(self, user: User, name: str) -> User:
        user.must_be_admin()
        return await self._service.database.read(queries.named, name)

    async def add(self, user: User, name: str, password: str, admin: bool) -> User:
        user.must_be_admin()
        await self._service.catalog.swept(name)
        return await self._accounts.add(name, password, admin)

    async def edit(self, user: User, name: str, password: str | None, admin: bool | None) -> User:
        """A new role changes what the user's monitors and receivers may reach, at once."""
        user.must_be_admin()
        if password is not None:
            await self._accounts.reset(name, password)
        if admin is not None:
            async with self._service.editing() as config:
                await self._service.database.write(queries.set_admin, await self.find(user, name), admin)
                await self._service.catalog.load(config.settings, name)
        return await self.find(user, name)

    async def delete(self, user: User, name: str) -> None:
        """With the user's monitors, history and receivers."""
        user.must_be_admin()

        def remove(db: Connection) -> None:
            queries.remove(db, queries.named(db, name))
            definitions.remove_all(db, name)

        async with self._service.editing():
            await self._service.database.write(remove)
            self._service.catalog.drop_all(name)
