"""Alerts that wait to be sent."""

from typing import Any

from peewee import BigAutoField, BigIntegerField, Database, DoubleField, Model, TextField


def up(migrator: Any, db: Database) -> None:
    class Outbox(Model):
        id = BigAutoField()
        receiver = TextField()
        created_at = DoubleField()
        entry_id = BigIntegerField(null=True)
        notice = TextField()

        class Meta:
            indexes = ((("receiver", "id"), False),)

    tables = [Outbox]
    with db.bind_ctx(tables):
        db.create_tables(tables)
