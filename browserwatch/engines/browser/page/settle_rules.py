"""Decides from each poll of a page whether it has settled, or when to poll again. Nothing here does I/O."""

from dataclasses import dataclass

from browserwatch.engines.browser.page.wait_policy import QUIET_SECONDS, PendingWork

POLL_SECONDS = 0.25


@dataclass(frozen=True, slots=True)
class Poll:
    """What one observation of a page showed."""

    at: float
    is_parsed: bool
    # Whether no awaited request is open or has only just ended.
    is_network_quiet: bool
    awaited_work: list[PendingWork]
    # The seconds since the page last ran a callback or changed its document.
    idle_seconds: float
    has_values: bool
    values_moved: bool


class QuietPeriod:
    """Follows a page's polls until it has been quiet for `QUIET_SECONDS`."""

    def __init__(self) -> None:
        self._since: float | None = None
        # Reading the values costs much more than polling, so it is left to polls that may be the last.
        self.wants_values = True

    def pause_after(self, poll: Poll) -> float | None:
        """Returns the seconds until the next poll, or None if the page has settled and this poll has its values."""
        if not (poll.is_parsed and poll.is_network_quiet) or poll.awaited_work:
            self._since, self.wants_values = None, _ends_soon(poll.awaited_work)
            return _until_fired(poll.awaited_work)
        if self._since is None or poll.values_moved:
            self._since = poll.at
        # Either nothing at all has happened for a moment, or the values have held through whatever did.
        left = QUIET_SECONDS - max(poll.idle_seconds, poll.at - self._since)
        if poll.has_values and left <= 0:
            return None
        self.wants_values = True
        return max(left, 0) + 0.002


def only_timers_remain(poll: Poll) -> bool:
    """Returns whether the page does nothing but wait for its own timers."""
    only_timers = bool(poll.awaited_work) and all(one.kind in ("timer", "interval") for one in poll.awaited_work)
    return only_timers and poll.is_parsed and poll.is_network_quiet


def _until_fired(work: list[PendingWork]) -> float:
    """Returns how long to leave a page alone: it can't settle before the last of its awaited timers has fired."""
    due_in = [
        one.delay - min(one.age, one.last_run_age) for one in work if one.kind in ("timer", "animation", "interval")
    ]
    latest = max(due_in, default=0.0)
    return min(max(latest, 0) + QUIET_SECONDS + 0.01, 2 * POLL_SECONDS + QUIET_SECONDS)


def _ends_soon(work: list[PendingWork]) -> bool:
    """Returns whether all of the work may be done by the next poll."""
    return all(one.rounds == 0 and one.delay - one.age < 2 * POLL_SECONDS for one in work)
