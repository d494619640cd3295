"""The settings of users' monitors and receivers, and the removal of all that was stored under their names."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from peewee import Database

from browserwatch.model.users import name_of, owner_of, qualified
from browserwatch.storage.tables import (
    AccountRow,
    DefinitionRow,
    EntryRow,
    MonitorRow,
    OutboxRow,
    PictureRow,
    ReceiverRow,
)

Kind = Literal["monitor", "receiver"]
_TRACES = {
    "monitor": (MonitorRow.name, EntryRow.monitor, PictureRow.monitor),
    "receiver": (ReceiverRow.name, OutboxRow.receiver),
}


@dataclass(frozen=True, slots=True)
class Definition:
    kind: Kind
    key: str
    settings: dict[str, Any]
    by_admin: bool


def load(db: Database, owner: str | None = None, monitors: Sequence[str] | None = None) -> list[Definition]:
    """All, or one user's. With `monitors`, only those of the user's monitors, by their own names."""
    row = DefinitionRow
    query = row.select(row.kind, row.owner, row.name, row.settings, AccountRow.admin).join(
        AccountRow, on=AccountRow.name == row.owner
    )
    if owner:
        query = query.where(row.owner == owner)
    if monitors is not None:
        query = query.where((row.kind == "receiver") | ((row.kind == "monitor") & row.name.in_(monitors)))
    return [
        Definition(kind, qualified(whose, name), json.loads(settings), bool(admin))
        for kind, whose, name, settings, admin in db.execute(query)
    ]


def save(db: Database, kind: Kind, key: str, settings: dict[str, Any]) -> None:
    """A new one starts with no past, even if a crash left behind that of a namesake."""
    sweep(db, kind, key)
    row = DefinitionRow
    row.insert(owner=owner_of(key), kind=kind, name=name_of(key), settings=json.dumps(settings)).on_conflict(
        conflict_target=[row.owner, row.kind, row.name], preserve=[row.settings]
    ).execute(db)


def remove(db: Database, kind: Kind, key: str) -> None:
    DefinitionRow.delete().where(_is(kind, key)).execute(db)


def remove_all(db: Database, owner: str) -> None:
    DefinitionRow.delete().where(DefinitionRow.owner == owner).execute(db)


def sweep(db: Database, kind: Kind, key: str) -> None:
    """Removes its history or queue, unless it is defined."""
    if not DefinitionRow.select().where(_is(kind, key)).exists(db):
        for column in _TRACES[kind]:
            column.model.delete().where(column == key).execute(db)


def leftovers(db: Database) -> list[tuple[Kind, str]]:
    """What was deleted, and not yet swept when the service stopped."""
    row = DefinitionRow
    defined = {
        (kind, qualified(owner, name)) for kind, owner, name in db.execute(row.select(row.kind, row.owner, row.name))
    }
    stored: list[tuple[Kind, Any]] = [("monitor", MonitorRow.name), *(("receiver", one) for one in _TRACES["receiver"])]
    found = {
        (kind, key)
        for kind, column in stored
        for (key,) in db.execute(column.model.select(column).where(column.contains("/")).distinct())
    }
    return sorted(found - defined)


def _is(kind: Kind, key: str) -> Any:
    row = DefinitionRow
    return (row.owner == owner_of(key)) & (row.kind == kind) & (row.name == name_of(key))
