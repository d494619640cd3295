"""Pauses, which take the place of `paused` in users' monitors, and the units of each history entry's numbers."""

import json
from typing import Any

from peewee import Database, DoubleField, Model, Table, TextField


def up(migrator: Any, db: Database) -> None:
    class Pause(Model):
        monitor = TextField(primary_key=True)
        reason = TextField()
        since = DoubleField(null=True)
        until = DoubleField(null=True)

        class Meta:
            table_name = "pause"

    with db.bind_ctx([Pause]):
        db.create_tables([Pause])
    db.execute_sql("ALTER TABLE entry ADD COLUMN units TEXT")

    definition = Table("definition")
    owner, kind, name, settings = definition.c.owner, definition.c.kind, definition.c.name, definition.c.settings
    monitors = definition.select(owner, name, settings).where(kind == "monitor")
    for its_owner, its_name, document in list(db.execute(monitors)):
        keys = json.loads(document)
        if "paused" not in keys:
            continue
        if keys.pop("paused"):
            Pause.insert(monitor=f"{its_owner}/{its_name}", reason="request").execute(db)
        is_this = (kind == "monitor") & (owner == its_owner) & (name == its_name)
        db.execute(definition.update({settings: json.dumps(keys)}).where(is_this))
