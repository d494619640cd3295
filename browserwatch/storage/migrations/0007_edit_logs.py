"""Monitors' latest settings, and the baselines that edits have retired."""

from typing import Any

from peewee import BlobField, Database, Model, TextField


def up(migrator: Any, db: Database) -> None:
    class EditLog(Model):
        monitor = TextField(primary_key=True)
        document = BlobField()

        class Meta:
            table_name = "edit_log"

    with db.bind_ctx([EditLog]):
        db.create_tables([EditLog])
