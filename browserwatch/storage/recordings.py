"""Each monitor's recording of what its page was sent."""

import zlib
from collections.abc import Mapping

from peewee import Database

from browserwatch.model.recordings import Recording
from browserwatch.storage import blobs
from browserwatch.storage.backend import DatabaseError
from browserwatch.storage.documents import RECORDING
from browserwatch.storage.tables import RecordingRow
from browserwatch.storage.text import without_surrogates


def save(db: Database, monitor: str, recording: Recording, bodies: Mapping[str, bytes]) -> None:
    """Replaces the monitor's recording. `bodies` needs to hold only those that are not stored yet."""
    document = zlib.compress(RECORDING.dump(without_surrogates(recording)).encode(), 3)
    RecordingRow.insert(monitor=monitor, document=document).on_conflict(
        conflict_target=[RecordingRow.monitor], preserve=[RecordingRow.document]
    ).execute(db)
    blobs.set_uses(db, monitor, recording.digests, bodies)


def delete(db: Database, monitor: str) -> None:
    RecordingRow.delete().where(RecordingRow.monitor == monitor).execute(db)
    blobs.set_uses(db, monitor, set(), {})


def from_column(document: bytes | None) -> Recording | None:
    """Returns the recording in a row's `document`. A damaged one counts as none, and the check makes another."""
    try:
        return RECORDING.load(zlib.decompress(document).decode()) if document else None
    except (DatabaseError, ValueError, zlib.error):
        return None
