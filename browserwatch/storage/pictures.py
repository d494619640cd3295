"""Stores screenshots of changes and of each monitor's latest failure."""

from peewee import Database, fn

from browserwatch.storage.tables import PictureRow

MAX_BYTES = 500_000_000


def save(db: Database, monitor: str, entry_id: int, jpeg: bytes, max_bytes: int = MAX_BYTES) -> None:
    """Stores an entry's picture, then deletes the oldest pictures until all together fit in `max_bytes`."""
    PictureRow.insert(entry_id=entry_id, monitor=monitor, size=len(jpeg), jpeg=jpeg).execute(db)
    excess = PictureRow.select(fn.SUM(PictureRow.size)).scalar(db) - max_bytes
    oldest = PictureRow.select(PictureRow.entry_id, PictureRow.size).order_by(PictureRow.entry_id).limit(1)
    while excess > 0:
        [(oldest_id, size)] = db.execute(oldest)
        delete(db, oldest_id)
        excess -= size


def delete(db: Database, entry_id: int) -> None:
    PictureRow.delete().where(PictureRow.entry_id == entry_id).execute(db)


def load(db: Database, monitor: str, entry_id: int | None = None) -> bytes | None:
    """Returns the entry's picture or, with no `entry_id`, the monitor's newest. Returns None if there is none."""
    query = PictureRow.select(PictureRow.jpeg).where(PictureRow.monitor == monitor)
    if entry_id is not None:
        query = query.where(PictureRow.entry_id == entry_id)
    jpeg = query.order_by(PictureRow.entry_id.desc()).limit(1).scalar(db)
    return None if jpeg is None else bytes(jpeg)
