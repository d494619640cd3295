"""The stored explanations of why checks came out as they did."""

from peewee import Database

from browserwatch.model.explanations import Explanation
from browserwatch.storage.documents import EXPLANATION
from browserwatch.storage.tables import EntryRow, MonitorRow


def latest(db: Database, monitor: str) -> Explanation | None:
    """Returns the explanation of the monitor's latest check."""
    document = MonitorRow.select(MonitorRow.explanation).where(MonitorRow.name == monitor).scalar(db)
    return EXPLANATION.load(document) if document else None


def of_entry(db: Database, monitor: str, entry_id: int) -> Explanation | None:
    """Returns the explanation of the check that stored an entry. For a run of failures, that is the last of them."""
    query = EntryRow.select(EntryRow.explanation).where(EntryRow.monitor == monitor, EntryRow.id == entry_id)
    return EXPLANATION.load(document) if (document := query.scalar(db)) else None
