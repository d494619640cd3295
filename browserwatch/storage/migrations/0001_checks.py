"""Monitors' states, their history, pictures and sign-ins."""

from typing import Any

from peewee import BigAutoField, BigIntegerField, BlobField, Database, DoubleField, IntegerField, Model, TextField


def up(migrator: Any, db: Database) -> None:
    class Monitor(Model):
        name = TextField(primary_key=True)
        state = TextField()
        checked_at = DoubleField()
        succeeded_at = DoubleField(null=True)
        revision = BigIntegerField()
        baseline_id = BigIntegerField(null=True)
        failure_id = BigIntegerField(null=True)

    class Entry(Model):
        id = BigAutoField()
        monitor = TextField()
        status = TextField()
        first_seen = DoubleField()
        last_seen = DoubleField()
        url = TextField()
        sha512 = TextField(null=True)
        reason = TextField(null=True)
        message = TextField(null=True)
        changed = TextField()
        content = TextField()

        class Meta:
            indexes = ((("monitor", "id"), False),)

    class Picture(Model):
        entry_id = BigIntegerField(primary_key=True)
        monitor = TextField(index=True)
        size = IntegerField(index=True)
        jpeg = BlobField()

    class SignIn(Model):
        login = TextField(primary_key=True)
        state = TextField()

        class Meta:
            table_name = "sign_in"

    tables = [Monitor, Entry, Picture, SignIn]
    with db.bind_ctx(tables):
        db.create_tables(tables)
