"""The ways in which a visit can be cut short, and what it takes to tell whether the page is to blame."""

from enum import IntEnum

from browserwatch.core.errors import Failure, Reason


class Care(IntEnum):
    """How far a visit is kept from other pages."""

    NONE = 0
    NEW_TAB = 1
    OWN_BROWSER = 2


class Setback(Exception):
    """`failure` stands only if the visit had this much `care` and, where it may be `chance`, if it happens again."""

    def __init__(self, reason: Reason, message: str, care: Care = Care.NONE, chance: bool = False) -> None:
        super().__init__(message)
        self.failure, self.care, self.chance = Failure(reason, message), care, chance


_ADVICE = "If the value needs no scripts, set `javascript: false`."


def browser_lost() -> Setback:
    message = "The browser died or froze each time that it opened this page. Give it more memory."
    return Setback("browser", message, Care.OWN_BROWSER, chance=True)


def browser_swamped() -> Setback:
    return Setback("too_large", f"The page overloads the whole browser. {_ADVICE}", Care.OWN_BROWSER)


def browser_failed(error: Exception) -> Setback:
    said = str(error).partition("\n")[0] or "it did not answer"
    return Setback("browser", f"The browser failed: {said}. The next check will try again.", chance=True)


def tab_crashed() -> Setback:
    return Setback("browser", "The page crashed its tab, probably by using too much memory.", chance=True)


def tab_occupied() -> Setback:
    return Setback("browser", "The page before this one kept hold of the tab.", Care.NEW_TAB)


def too_much_memory(limit: float, is_new_tab: bool) -> Setback:
    message = f"The page took over {limit / 1e6:,.0f} MB of memory and was stopped. {_ADVICE}"
    return Setback("too_large", message, Care.NONE if is_new_tab else Care.NEW_TAB)


def flood(what: str, limit: int) -> Setback:
    return Setback("too_large", f"The page was stopped after {limit:,} {what}. {_ADVICE}")
