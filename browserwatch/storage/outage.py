"""Whether the database is failing the service. Many parts notice at once, and the log says it once."""

import logging

from browserwatch.storage.database import DatabaseError

log = logging.getLogger(__name__)


class Outage:
    def __init__(self) -> None:
        self._troubled = set[str]()

    @property
    def is_on(self) -> bool:
        return bool(self._troubled)

    def note(self, part: str, error: DatabaseError | None) -> None:
        """How that part's latest use of the database went."""
        was_on = self.is_on
        (self._troubled.add if error else self._troubled.discard)(part)
        if error and not was_on:
            log.error("%s Checks and alerts wait until it works again.", error)
        elif was_on and not self.is_on:
            log.info("The database works again.")
