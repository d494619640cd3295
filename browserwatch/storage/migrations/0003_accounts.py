"""Users, their sessions and tokens, and the monitors and receivers that they make."""

from typing import Any

from peewee import BigAutoField, BigIntegerField, BooleanField, CompositeKey, Database, DoubleField, Model, TextField


def up(migrator: Any, db: Database) -> None:
    class Account(Model):
        id = BigAutoField()
        name = TextField(unique=True)
        admin = BooleanField()
        created_at = DoubleField()
        password_hash = TextField()

    class Credential(Model):
        id = BigAutoField()
        digest = TextField(unique=True)
        kind = TextField()
        account_id = BigIntegerField(null=True, index=True)
        name = TextField()
        created_at = DoubleField()
        expires_at = DoubleField(null=True)
        used_at = DoubleField(null=True)

    class Definition(Model):
        owner = TextField()
        kind = TextField()
        name = TextField()
        settings = TextField()

        class Meta:
            primary_key = CompositeKey("owner", "kind", "name")

    tables = [Account, Credential, Definition]
    with db.bind_ctx(tables):
        db.create_tables(tables)
