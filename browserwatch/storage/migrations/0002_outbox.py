"""Alerts that wait to be sent, and how sending has gone for each receiver."""

from typing import Any

from peewee import BigAutoField, BigIntegerField, BooleanField, Database, DoubleField, IntegerField, Model, TextField


def up(migrator: Any, db: Database) -> None:
    class Outbox(Model):
        id = BigAutoField()
        receiver = TextField()
        created_at = DoubleField()
        entry_id = BigIntegerField(null=True)
        changes = IntegerField()
        size = IntegerField()
        aside_until = DoubleField(null=True)
        recipients = TextField(null=True)
        notice = TextField()

        class Meta:
            indexes = ((("receiver", "id"), False), (("receiver", "aside_until", "created_at", "changes"), False))

    class Receiver(Model):
        name = TextField(primary_key=True)
        fingerprint = TextField(null=True)
        sent = BigIntegerField()
        errors = BigIntegerField()
        last_error = TextField(null=True)
        permanent = BooleanField()
        not_before = DoubleField()
        missing_since = DoubleField(null=True)

    tables = [Outbox, Receiver]
    with db.bind_ctx(tables):
        db.create_tables(tables)
