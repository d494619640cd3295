"""The states of a browser instance and of a tab's lease."""

from enum import Enum, auto


class InstanceState(Enum):
    """The life of a browser instance: ACTIVE -> RETIRED -> CLOSED. From the first two it can also become LOST."""

    # It takes new visits and keeps idle tabs. A pool has at most one such instance.
    ACTIVE = auto()
    # It takes no new visit, and is closed when its last lease ends. An instance for one page alone starts here.
    RETIRED = auto()
    # It died, froze or ran out of memory. Its processes are killed, its leases are aborted, and then it is closed.
    LOST = auto()
    # It has been told to stop. Its processes and temporary files are gone, or about to go.
    CLOSED = auto()


class LeaseState(Enum):
    """The life of a lease: OPENING -> IN_USE -> RELEASED. From the first two it can also become ABORTED.

    A tab is always in one of three places: held by a lease, among its instance's idle tabs, or closed.
    """

    # It is waiting for the browser to start, or for a tab to open.
    OPENING = auto()
    # The visit has its tab.
    IN_USE = auto()
    # A browser error has interrupted the visit, whose result no longer counts. It is released next.
    ABORTED = auto()
    # The attempt is over. Its tab was either wiped and made idle, or closed.
    RELEASED = auto()
