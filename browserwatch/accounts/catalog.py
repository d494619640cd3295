"""Users' monitors and receivers: kept in the database, held in memory, and laid beside the file's."""

import asyncio
import logging
from dataclasses import replace

from browserwatch.accounts import definitions
from browserwatch.accounts.definitions import Definition, Kind
from browserwatch.config import shown, submitted
from browserwatch.config.settings import Config, Settings
from browserwatch.model.address_policy import AddressPolicy
from browserwatch.model.monitor import Monitor
from browserwatch.model.users import RequestError, name_of, owner_of
from browserwatch.notify.receivers import Receiver
from browserwatch.storage import locks
from browserwatch.storage.database import Database, DatabaseError

log = logging.getLogger(__name__)

# The locks that the checker and the couriers hold while they may write under a name.
_LOCKS = {"monitor": locks.of_monitor, "receiver": locks.of_receiver}


def address_policy_of(admin: bool, settings: Settings) -> AddressPolicy | None:
    return None if admin else AddressPolicy(allow_hosts=settings.server.allow_hosts)


class Catalog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._monitors: dict[str, Monitor] = {}
        self._receivers: dict[str, Receiver] = {}
        self._confined_receivers = set[str]()
        self._sweeps: dict[asyncio.Task[None], str] = {}

    def beside(self, file: Config) -> Config:
        if not self._monitors and not self._receivers:
            return file
        settings = file.settings.model_copy(update={"receivers": file.settings.receivers | self._receivers})
        confined = frozenset(self._confined_receivers & self._receivers.keys())
        return replace(file, settings=settings, monitors=file.monitors | self._monitors, confined_receivers=confined)

    async def load(self, settings: Settings, owner: str | None = None, monitors: list[str] | None = None) -> None:
        """All, one user's, or only some of that user's monitors. Those that didn't change stay the same objects."""
        stored = await self._database.read(definitions.load, owner, monitors)
        built = await asyncio.to_thread(lambda: [(one, _built(one, settings)) for one in stored])
        if owner is None:
            keys = {(one.kind, one.key) for one in stored}
            self._monitors = {key: one for key, one in self._monitors.items() if ("monitor", key) in keys}
            self._receivers = {key: one for key, one in self._receivers.items() if ("receiver", key) in keys}
        for definition, thing in built:
            if thing:
                self._hold(definition.key, thing, definition.by_admin)

    async def save(self, key: str, thing: Monitor | Receiver, by_admin: bool, settings: Settings) -> None:
        if isinstance(thing, Monitor):
            await self._database.write(
                definitions.save, "monitor", key, shown.monitor_settings(thing, settings.timezone)
            )
        else:
            await self._database.write(definitions.save, "receiver", key, shown.receiver_settings(thing))
        self._hold(key, thing, by_admin)

    async def remove(self, kind: Kind, key: str) -> None:
        await self._database.write(definitions.remove, kind, key)
        self._drop(kind, key)

    def drop_all(self, owner: str) -> None:
        """Once the user's definitions are gone from the database."""
        held: dict[Kind, list[str]] = {"monitor": list(self._monitors), "receiver": list(self._receivers)}
        for kind, keys in held.items():
            for key in keys:
                if owner_of(key) == owner:
                    self._drop(kind, key)

    async def sweep_leftovers(self) -> None:
        for kind, key in await self._database.read(definitions.leftovers):
            self._drop(kind, key)

    async def swept(self, owner: str, key: str | None = None) -> None:
        """Waits until nothing can still be stored for what was deleted under this name, or under any of the user's."""
        if sweeps := [task for task, of in self._sweeps.items() if owner_of(of) == owner and key in (None, of)]:
            await asyncio.wait(sweeps)

    def unswept(self, owner: str) -> set[str]:
        return {name_of(key) for key in self._sweeps.values() if owner_of(key) == owner}

    async def close(self) -> None:
        for task in self._sweeps:
            task.cancel()
        await asyncio.gather(*self._sweeps, return_exceptions=True)

    def _hold(self, key: str, thing: Monitor | Receiver, by_admin: bool) -> None:
        if isinstance(thing, Receiver):
            self._receivers[key] = thing
            (self._confined_receivers.discard if by_admin else self._confined_receivers.add)(key)
        elif self._monitors.get(key) != thing:
            self._monitors[key] = thing

    def _drop(self, kind: Kind, key: str) -> None:
        (self._monitors if kind == "monitor" else self._receivers).pop(key, None)
        task = asyncio.create_task(self._sweep(kind, key))
        self._sweeps[task] = key
        task.add_done_callback(self._sweeps.pop)

    async def _sweep(self, kind: Kind, key: str) -> None:
        """A check or a message may be under way, and the one who deletes shouldn't wait for it."""
        try:
            async with self._database.lock(_LOCKS[kind](key)):
                await self._database.write(definitions.sweep, kind, key)
        except DatabaseError as error:
            log.error("What was stored for %s stays until the next start. %s", key, error)


def _built(stored: Definition, settings: Settings) -> Monitor | Receiver | None:
    try:
        if stored.kind == "receiver":
            return submitted.receiver_from(stored.settings)
        # A proxy was set while its owner was an administrator, and would now be a way round the reach.
        allowed = {key: value for key, value in stored.settings.items() if stored.by_admin or key != "proxy"}
        return submitted.monitor_from(
            stored.key, allowed, settings.timezone, address_policy_of(stored.by_admin, settings)
        )
    except RequestError as refusal:
        log.error(
            "The %s %s is no longer valid, and is left out. Create it again. %s", stored.kind, stored.key, refusal
        )
        return None
