"""Each queued notice has a priority, in place of its number of changes."""

from typing import Any

from peewee import Database


def up(migrator: Any, db: Database) -> None:
    db.execute_sql("ALTER TABLE outbox RENAME COLUMN changes TO priority")
    db.execute_sql("UPDATE outbox SET priority = 2 WHERE priority > 0")
