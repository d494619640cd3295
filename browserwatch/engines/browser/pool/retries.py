"""Decides whether a visit that ended in a browser error is tried again, and how far from other pages."""

from browserwatch.engines.browser.browser_errors import BrowserError, Isolation
from browserwatch.model.errors import Failure

_MAX_ATTEMPTS = 5


class RetryPolicy:
    """Follows the attempts of one visit, raising `isolation` until only the page can be to blame."""

    def __init__(self, previous_error: BrowserError | None) -> None:
        """`previous_error` ended the page's last visit. Starting from there spares other pages a repeat of it."""
        self.isolation = max(previous_error.isolation, Isolation.NEW_TAB) if previous_error else Isolation.NONE
        self._seen: set[Failure] = {previous_error.failure} if previous_error else set()
        self._attempts = 0

    def reason_to_retry(self, error: BrowserError) -> str | None:
        """Records a failed attempt. Returns why there should be another, or None if the error is final."""
        self._attempts += 1
        is_new = error.failure not in self._seen
        self._seen.add(error.failure)
        if self._attempts >= _MAX_ATTEMPTS:
            return None
        if error.transient and is_new:
            self.isolation = max(self.isolation, Isolation.NEW_TAB)
            return "the error may be transient"
        if self.isolation < error.isolation:
            self.isolation = error.isolation
            return "another page may have caused the error"
        return None
