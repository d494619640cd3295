"""The receivers that each monitor had at its latest check."""

from typing import Any

from peewee import Database


def up(migrator: Any, db: Database) -> None:
    db.execute_sql("ALTER TABLE monitor ADD COLUMN receivers TEXT")
