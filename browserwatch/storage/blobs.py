"""Bodies that recordings refer to. Each is stored once, by its digest, for as long as any monitor uses it."""

import zlib
from collections.abc import Collection, Mapping
from contextlib import suppress

from peewee import Database, chunked

from browserwatch.storage.tables import BlobRow, BlobUseRow

_PER_QUERY = 500


def load(db: Database, digests: Collection[str]) -> dict[str, bytes]:
    """Returns the bodies that are stored, by digest. One that is damaged is left out."""
    bodies = {}
    for chunk in chunked(digests, _PER_QUERY):
        for digest, data in db.execute(BlobRow.select(BlobRow.digest, BlobRow.data).where(BlobRow.digest.in_(chunk))):
            with suppress(zlib.error):
                bodies[digest] = zlib.decompress(data)
    return bodies


def set_uses(db: Database, monitor: str, digests: set[str], bodies: Mapping[str, bytes]) -> None:
    """Makes those digests the ones that the monitor uses, storing new bodies and deleting any that no monitor uses."""
    use = BlobUseRow
    before = {digest for (digest,) in db.execute(use.select(use.digest).where(use.monitor == monitor))}
    stored = {
        digest
        for chunk in chunked(digests, _PER_QUERY)
        for (digest,) in db.execute(BlobRow.select(BlobRow.digest).where(BlobRow.digest.in_(chunk)))
    }
    # In one order everywhere, so that two workers which store the same scripts don't wait for each other.
    for digest in sorted((digests - stored) & bodies.keys()):
        BlobRow.insert(digest=digest, data=zlib.compress(bodies[digest], 3)).on_conflict_ignore().execute(db)
    for chunk in chunked(sorted(digests - before), _PER_QUERY):
        use.insert_many([(monitor, digest) for digest in chunk], [use.monitor, use.digest]).execute(db)
    for chunk in chunked(sorted(before - digests), _PER_QUERY):
        use.delete().where(use.monitor == monitor, use.digest.in_(chunk)).execute(db)
        still_used = use.select(use.digest).where(use.digest.in_(chunk))
        BlobRow.delete().where(BlobRow.digest.in_(chunk), BlobRow.digest.not_in(still_used)).execute(db)
