"""The browser faults that can end a visit, and what it takes to blame each one on the page."""

from enum import IntEnum
from typing import Self

from browserwatch.model.errors import Failure, Reason


class Isolation(IntEnum):
    """How far a visit is kept from other pages."""

    NONE = 0
    NEW_TAB = 1
    OWN_BROWSER = 2


class BrowserError(Exception):
    """Ends a visit with a fault that may be the page's, another page's or the browser's.

    `failure` becomes the check's result only if the visit ran with at least `isolation` and, where the fault may be
    `transient`, only if it happens twice. Otherwise the pool tries again.
    """

    def __init__(
        self, reason: Reason, message: str, isolation: Isolation = Isolation.NONE, transient: bool = False
    ) -> None:
        super().__init__(message)
        self.failure, self.isolation, self.transient = Failure(reason, message), isolation, transient

    def without_traceback(self) -> Self:
        """Returns a copy that can be kept, since a traceback keeps every frame's objects alive."""
        return type(self)(self.failure.reason, self.failure.message, self.isolation, self.transient)


_ADVICE = "If the value needs no scripts, set `javascript: false`."


def browser_lost() -> BrowserError:
    message = "The browser died or froze each time that it opened this page. Give it more memory."
    return BrowserError("browser", message, Isolation.OWN_BROWSER, transient=True)


def browser_overloaded() -> BrowserError:
    return BrowserError("too_large", f"The page overloads the whole browser. {_ADVICE}", Isolation.OWN_BROWSER)


def browser_failed(error: Exception) -> BrowserError:
    detail = str(error).partition("\n")[0] or "it did not answer"
    return BrowserError("browser", f"The browser failed: {detail}. The next check will try again.", transient=True)


def tab_crashed() -> BrowserError:
    return BrowserError("browser", "The page crashed its tab, probably by using too much memory.", transient=True)


def tab_occupied() -> BrowserError:
    return BrowserError("browser", "The page before this one kept hold of the tab.", Isolation.NEW_TAB)


def too_much_memory(limit: float, is_new_tab: bool) -> BrowserError:
    """In a reused tab, some of the memory may be left from earlier pages, so the page gets a new tab first."""
    message = f"The page took over {limit / 1e6:,.0f} MB of memory and was stopped. {_ADVICE}"
    return BrowserError("too_large", message, Isolation.NONE if is_new_tab else Isolation.NEW_TAB)


def flood(what: str, limit: int) -> BrowserError:
    """Returns the error for a page that made more than `limit` requests, frames, sockets or the like."""
    return BrowserError("too_large", f"The page was stopped after {limit:,} {what}. {_ADVICE}")
