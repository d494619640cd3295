"""Screenshots of changes and of each monitor's latest failure."""

from peewee import Database, fn

from browserwatch.storage.tables import PictureRow

MAX_BYTES = 500_000_000


def keep(db: Database, monitor: str, entry_id: int, jpeg: bytes, most_bytes: int = MAX_BYTES) -> None:
    """Past the limit for all pictures together, the oldest go."""
    PictureRow.insert(entry_id=entry_id, monitor=monitor, size=len(jpeg), jpeg=jpeg).execute(db)
    excess = PictureRow.select(fn.SUM(PictureRow.size)).scalar(db) - most_bytes
    oldest = PictureRow.select(PictureRow.entry_id, PictureRow.size).order_by(PictureRow.entry_id).limit(1)
    while excess > 0:
        [(oldest_id, size)] = db.execute(oldest)
        discard(db, oldest_id)
        excess -= size


def discard(db: Database, entry_id: int) -> None:
    PictureRow.delete().where(PictureRow.entry_id == entry_id).execute(db)


def picture(db: Database, monitor: str, entry_id: int | None = None) -> bytes | None:
    """That entry's picture, or else the monitor's newest."""
    query = PictureRow.select(PictureRow.jpeg).where(PictureRow.monitor == monitor)
    if entry_id is not None:
        query = query.where(PictureRow.entry_id == entry_id)
    jpeg = query.order_by(PictureRow.entry_id.desc()).limit(1).scalar(db)
    return None if jpeg is None else bytes(jpeg)
