"""Alerts that wait to be sent."""

from collections.abc import Iterable

from peewee import BigAutoField, BigIntegerField, Database, DoubleField, Model, TextField
from pydantic import TypeAdapter

from browserwatch.core.alerts import Notice

_NOTICE = TypeAdapter(Notice)


class OutboxRow(Model):
    """A notice that one receiver has yet to get."""

    id = BigAutoField()
    receiver = TextField()
    created_at = DoubleField()
    entry_id = BigIntegerField(null=True)
    notice = TextField()

    class Meta:
        table_name = "outbox"


def enqueue(db: Database, notice: Notice, receivers: Iterable[str], entry_id: int | None) -> None:
    """Call inside the transaction that stores the reading. `entry_id` leads to the picture, if there is one."""
    written = _NOTICE.dump_json(notice).decode()
    for receiver in receivers:
        OutboxRow.insert(receiver=receiver, created_at=notice.at, entry_id=entry_id, notice=written).execute(db)
