"""Tracks database outages. Many parts of the service notice one at once, and it is logged only once."""

import logging

from browserwatch.storage.database import DatabaseError

log = logging.getLogger(__name__)


class Outage:
    """An outage lasts while the latest use of the database by any part of the service has failed."""

    def __init__(self) -> None:
        self._failing_parts = set[str]()

    @property
    def is_active(self) -> bool:
        return bool(self._failing_parts)

    def report(self, part: str, error: DatabaseError | None) -> None:
        """Records the result of a part's latest use of the database: its error, or None for success."""
        was_on = self.is_active
        (self._failing_parts.add if error else self._failing_parts.discard)(part)
        if error and not was_on:
            log.error("%s Checks and alerts wait until it works again.", error)
        elif was_on and not self.is_active:
            log.info("The database works again.")
