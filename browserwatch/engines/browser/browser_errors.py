"""The ways in which a visit can be cut short, and what it takes to tell whether the page is to blame."""

from enum import IntEnum

from browserwatch.model.errors import Failure, Reason


class Isolation(IntEnum):
    """How far a visit is kept from other pages."""

    NONE = 0
    NEW_TAB = 1
    OWN_BROWSER = 2


class BrowserError(Exception):
    """`failure` stands only if the visit had this much `care` and, where it may be `chance`, if it happens again."""

    def __init__(
        self, reason: Reason, message: str, isolation: Isolation = Isolation.NONE, chance: bool = False
    ) -> None:
        super().__init__(message)
        self.failure, self.isolation, self.chance = Failure(reason, message), isolation, chance


_ADVICE = "If the value needs no scripts, set `javascript: false`."


def browser_lost() -> BrowserError:
    message = "The browser died or froze each time that it opened this page. Give it more memory."
    return BrowserError("browser", message, Isolation.OWN_BROWSER, chance=True)


def browser_swamped() -> BrowserError:
    return BrowserError("too_large", f"The page overloads the whole browser. {_ADVICE}", Isolation.OWN_BROWSER)


def browser_failed(error: Exception) -> BrowserError:
    said = str(error).partition("\n")[0] or "it did not answer"
    return BrowserError("browser", f"The browser failed: {said}. The next check will try again.", chance=True)


def tab_crashed() -> BrowserError:
    return BrowserError("browser", "The page crashed its tab, probably by using too much memory.", chance=True)


def tab_occupied() -> BrowserError:
    return BrowserError("browser", "The page before this one kept hold of the tab.", Isolation.NEW_TAB)


def too_much_memory(limit: float, is_new_tab: bool) -> BrowserError:
    message = f"The page took over {limit / 1e6:,.0f} MB of memory and was stopped. {_ADVICE}"
    return BrowserError("too_large", message, Isolation.NONE if is_new_tab else Isolation.NEW_TAB)


def flood(what: str, limit: int) -> BrowserError:
    return BrowserError("too_large", f"The page was stopped after {limit:,} {what}. {_ADVICE}")
