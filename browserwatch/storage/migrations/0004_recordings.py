"""Baselines' recordings with their bodies, and each check's explanation."""

from typing import Any

from peewee import BlobField, CompositeKey, Database, Model, TextField


def up(migrator: Any, db: Database) -> None:
    class Recording(Model):
        monitor = TextField(primary_key=True)
        document = BlobField()

    class Blob(Model):
        digest = TextField(primary_key=True)
        data = BlobField()

    class BlobUse(Model):
        monitor = TextField()
        digest = TextField(index=True)

        class Meta:
            table_name = "blob_use"
            primary_key = CompositeKey("monitor", "digest")

    tables = [Recording, Blob, BlobUse]
    with db.bind_ctx(tables):
        db.create_tables(tables)
    for table, column in (("monitor", "explanation"), ("monitor", "aged_baseline"), ("entry", "explanation")):
        db.execute_sql(f'ALTER TABLE "{table}" ADD COLUMN "{column}" TEXT')
