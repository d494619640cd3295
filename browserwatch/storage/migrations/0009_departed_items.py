"""The items that have left each monitor's values, for the condition `new`."""

from typing import Any

from peewee import Database


def up(migrator: Any, db: Database) -> None:
    db.execute_sql("ALTER TABLE monitor ADD COLUMN departed_items TEXT")
