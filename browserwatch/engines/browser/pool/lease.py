"""One attempt's hold on a tab."""

import asyncio
from contextlib import suppress
from time import monotonic

from browserwatch.engines.browser.browser_errors import BrowserError
from browserwatch.engines.browser.page.tab import Tab
from browserwatch.engines.browser.pool.states import LeaseState


class TabLease:
    """Gives one attempt at a visit a tab and a deadline, and lets the pool interrupt it."""

    def __init__(self, lag_at_start: float) -> None:
        self.state = LeaseState.OPENING
        self.tab: Tab | None = None
        # Why it was aborted.
        self.error: BrowserError | None = None
        # The attempt runs inside this, so moving it to the present interrupts the attempt.
        self.timeout = asyncio.timeout(None)
        self.began, self.lag_at_start = monotonic(), lag_at_start
        # For how many health checks in a row the tab's previous page has refused to unload.
        self.checks_while_held = 0

    @property
    def is_stalled(self) -> bool:
        """True while the visit waits for a slow server, or its deadline is paused for work in the sandbox."""
        return self.tab is not None and (self.timeout.when() is None or self.tab.traffic.is_stalled())

    def attach(self, tab: Tab) -> None:
        """Takes the tab, whose errors abort this lease from now on."""
        self.tab, tab.on_browser_error = tab, self.abort
        if self.state is LeaseState.OPENING:
            self.state = LeaseState.IN_USE

    def set_timeout(self, seconds: float) -> None:
        """Moves the deadline to `seconds` from now. An aborted lease gets no more time."""
        delay = 0 if self.state is LeaseState.ABORTED else seconds
        with suppress(RuntimeError):  # the attempt has already left the timeout's block
            self.timeout.reschedule(asyncio.get_running_loop().time() + delay)

    def abort(self, error: BrowserError) -> None:
        """Interrupts the attempt. Only the first error is kept."""
        if self.state in (LeaseState.OPENING, LeaseState.IN_USE):
            self.state, self.error = LeaseState.ABORTED, error
            self.set_timeout(0)

    def release(self) -> Tab | None:
        """Ends the lease, and returns its tab if it still has one."""
        tab, self.tab, self.state = self.tab, None, LeaseState.RELEASED
        return tab
