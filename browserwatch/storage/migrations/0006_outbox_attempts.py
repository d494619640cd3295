"""How sending each queued alert has gone, and requests to retry."""

from typing import Any

from peewee import BooleanField, Database, IntegerField, TextField


def up(migrator: Any, db: Database) -> None:
    migrator.migrate(
        migrator.add_column("outbox", "delivered_to", TextField(null=True)),
        migrator.add_column("outbox", "attempts", IntegerField(default=0)),
        migrator.add_column("outbox", "probes", IntegerField(default=0)),
        migrator.add_column("outbox", "overtaken", BooleanField(default=False)),
        migrator.add_column("outbox", "last_error", TextField(null=True)),
        migrator.add_column("receiver", "retry_requests", IntegerField(default=0)),
    )
