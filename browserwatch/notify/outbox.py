"""Stores the alerts that wait to be sent, and how sending has gone for each receiver.

A row is deleted only once its receiver has accepted it. Rows wait "in line", and go in order. One that is refused
while others get through is "set aside", to be tried again without holding them up.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from peewee import (
    Case,
    Database,
    fn,
)

from browserwatch.model.alerts import Notice
from browserwatch.model.identity import FILE, Identity
from browserwatch.storage import pictures
from browserwatch.storage.documents import NOTICE
from browserwatch.storage.tables import OutboxRow, ReceiverRow

KEEP_ORPHANED_SECONDS = 7 * 86400
MAX_PER_BATCH = 5000
_MAX_BYTES_PER_BATCH = 50_000_000


@dataclass(frozen=True, slots=True)
class ReceiverStatus:
    """How sending to a receiver has gone. `pending` and `sent` count notices; `errors` counts failed attempts."""

    pending: int = 0
    sent: int = 0
    errors: int = 0
    last_error: str | None = None
    permanent: bool = False


@dataclass(frozen=True, slots=True)
class QueueSummary:
    """What waits for one receiver. `oldest` and `has_changes` leave out what is set aside."""

    oldest: float | None
    has_changes: bool
    aside_until: float | None
    not_before: float


@dataclass(frozen=True, slots=True)
class QueuedNotice:
    """A notice that one receiver has yet to accept."""

    id: int
    notice: Notice
    entry_id: int | None
    # The recipients who still need it. None means all.
    recipients: tuple[str, ...] | None


@dataclass(frozen=True, slots=True)
class Reconciliation:
    """What became of notices whose receivers are no longer configured, by those receivers' names."""

    renamed: dict[str, str] = field(default_factory=dict)
    orphaned: dict[str, int] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)


def enqueue(db: Database, notice: Notice, receivers: Iterable[str], entry_id: int | None) -> None:
    """Queues a notice. Call it in the transaction that stores the reading, whose picture `entry_id` leads to."""
    written = NOTICE.dump(notice)
    changes = sum(alert.kind == "change" for alert in notice.alerts)
    columns = {"created_at": notice.at, "entry_id": entry_id, "changes": changes, "size": len(written)}
    for receiver in receivers:
        OutboxRow.insert(receiver=receiver, notice=written, **columns).execute(db)


def receiver_statuses(db: Database) -> dict[str, ReceiverStatus]:
    """Returns the status of each receiver that any process has seen or queued for."""
    pending = _pending(db)
    row = ReceiverRow
    query = row.select(row.name, row.sent, row.errors, row.last_error, row.permanent)
    return {name: ReceiverStatus(count) for name, count in pending.items()} | {
        name: ReceiverStatus(pending.get(name, 0), sent, errors, last_error, bool(permanent))
        for name, sent, errors, last_error, permanent in db.execute(query)
    }


def queues(db: Database, receiver: str | None = None) -> dict[str, QueueSummary]:
    """Returns a summary of each queue that isn't empty, or of that receiver's. It reads only an index."""
    row, in_line = OutboxRow, OutboxRow.aside_until.is_null()
    query = row.select(
        row.receiver,
        fn.MIN(Case(None, [(in_line, row.created_at)])),
        fn.MAX(Case(None, [(in_line, row.changes)])),
        fn.MIN(row.aside_until),
        ReceiverRow.select(ReceiverRow.not_before).where(ReceiverRow.name == row.receiver),
    ).group_by(row.receiver)
    if receiver is not None:
        query = query.where(row.receiver == receiver)
    return {
        name: QueueSummary(oldest, bool(changes), aside_until, not_before or 0)
        for name, oldest, changes, aside_until, not_before in db.execute(query)
    }


def next_in_line(db: Database, receiver: str) -> list[QueuedNotice]:
    """Returns the oldest notices, as many as one message may hold."""
    return _load(db, (OutboxRow.receiver == receiver) & OutboxRow.aside_until.is_null(), MAX_PER_BATCH)


def next_set_aside(db: Database, receiver: str, now: float) -> list[QueuedNotice]:
    """Returns set-aside notices that are due: all that wait for the same recipients, or else a single one."""
    due = (OutboxRow.receiver == receiver) & (OutboxRow.aside_until <= now)
    recipients = OutboxRow.select(OutboxRow.recipients).where(due).order_by(OutboxRow.id).limit(1).scalar(db)
    if recipients is None:
        return _load(db, due, 1)
    return _load(db, due & (OutboxRow.recipients == recipients), MAX_PER_BATCH)


def pictures_of(db: Database, batch: Sequence[QueuedNotice]) -> dict[str, bytes]:
    """Returns the screenshots of those notices that have one, by notice id."""
    return {
        one.notice.id: jpeg
        for one in batch
        if one.entry_id is not None and (jpeg := pictures.load(db, one.notice.monitor, one.entry_id))
    }


def mark_sent(db: Database, receiver: str, ids: Sequence[int]) -> None:
    _update(db, receiver, sent=ReceiverRow.sent + discard(db, receiver, ids), not_before=0)


def discard(db: Database, receiver: str, ids: Sequence[int]) -> int:
    """Deletes notices, and returns how many. The last error is cleared once nothing is set aside."""
    count = int(OutboxRow.delete().where(OutboxRow.id.in_(ids)).execute(db))
    aside = OutboxRow.select().where((OutboxRow.receiver == receiver) & OutboxRow.aside_until.is_null(False))
    if not aside.exists(db):
        _update(db, receiver, last_error=None, permanent=False)
    return count


def mark_failed(db: Database, receiver: str, error: str, permanent: bool, not_before: float = 0) -> None:
    _update(db, receiver, errors=ReceiverRow.errors + 1, last_error=error, permanent=permanent, not_before=not_before)


def set_aside(db: Database, ids: Sequence[int], until: float, recipients: Sequence[str] | None) -> None:
    """Takes notices out of the line until that time. `recipients` are those who still need them; None means all."""
    recipients_left = json.dumps(sorted(recipients)) if recipients else None
    OutboxRow.update(aside_until=until, recipients=recipients_left).where(OutboxRow.id.in_(ids)).execute(db)


def reconcile(db: Database, fingerprints: Mapping[str, str], now: float) -> Reconciliation:
    """Brings the queues into line with the receivers that are configured now.

    1. An edited receiver loses its error and its waits, so that everything is tried at once.
    2. A renamed receiver, known by its fingerprint, keeps its notices.
    3. The notices of a removed receiver are orphans. They are kept for a week, in case it comes back.

    Users' queues skip 2 and 3: `check` doesn't know their receivers, and a queue is deleted with its receiver.
    """
    query = ReceiverRow.select(ReceiverRow.name, ReceiverRow.fingerprint, ReceiverRow.missing_since)
    known = {name: (fingerprint, missing_since) for name, fingerprint, missing_since in db.execute(query)}
    for name, fingerprint in fingerprints.items():
        if known.get(name) != (fingerprint, None):
            reset = {"last_error": None, "permanent": False, "not_before": 0, "missing_since": None}
            _update(db, name, fingerprint=fingerprint, **reset)
            aside = (OutboxRow.receiver == name) & OutboxRow.aside_until.is_null(False)
            OutboxRow.update(aside_until=0).where(aside).execute(db)

    result = Reconciliation()
    names = {fingerprint: name for name, fingerprint in fingerprints.items() if Identity.parse(name).owner == FILE}
    for name, count in _pending(db).items():
        if name in fingerprints or Identity.parse(name).owner != FILE:
            continue
        fingerprint, missing_since = known.get(name, (None, None))
        if fingerprint in names:
            OutboxRow.update(receiver=names[fingerprint]).where(OutboxRow.receiver == name).execute(db)
            result.renamed[name] = names[fingerprint]
        elif missing_since is None:
            _update(db, name, missing_since=now)
            result.orphaned[name] = count
        elif now - missing_since > KEEP_ORPHANED_SECONDS:
            OutboxRow.delete().where(OutboxRow.receiver == name).execute(db)
            result.dropped[name] = count
    return result


def _pending(db: Database) -> dict[str, int]:
    return dict(db.execute(OutboxRow.select(OutboxRow.receiver, fn.COUNT(OutboxRow.id)).group_by(OutboxRow.receiver)))


def _load(db: Database, condition: Any, limit: int) -> list[QueuedNotice]:
    row, ids, total = OutboxRow, list[int](), 0
    for row_id, size in list(db.execute(row.select(row.id, row.size).where(condition).order_by(row.id).limit(limit))):
        total += size
        if ids and total > _MAX_BYTES_PER_BATCH:
            break
        ids.append(row_id)
    query = row.select(row.id, row.notice, row.entry_id, row.recipients).where(row.id.in_(ids)).order_by(row.id)
    return [
        QueuedNotice(row_id, NOTICE.load(notice), entry_id, tuple(json.loads(recipients)) if recipients else None)
        for row_id, notice, entry_id, recipients in db.execute(query)
    ]


def _update(db: Database, receiver: str, **columns: Any) -> None:
    ReceiverRow.insert(name=receiver).on_conflict_ignore().execute(db)
    ReceiverRow.update(**columns).where(ReceiverRow.name == receiver).execute(db)
