"""Works out how long to pause requests to a server that answers 429 or sends Retry-After."""

from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from browserwatch.model.errors import Failure, SlowDown

MAX_HOLD = 3600.0
# For a 429 that doesn't say how long. It doubles each time, until a check of that server succeeds.
_FIRST_GUESS, _MAX_GUESS = 30.0, 900.0


def seconds_asked(retry_after: str, date: str) -> float:
    """Returns the pause that the Retry-After and Date headers ask for, or 0 if they don't say.

    A date in Retry-After is measured against the server's own clock.
    """
    try:
        if retry_after.strip().replace(".", "", 1).isdecimal():
            return float(retry_after)
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - parsedate_to_datetime(date).timestamp())
    except (ValueError, OverflowError):
        return 0.0


def with_pause(failure: Failure, status: int, headers: Mapping[str, str]) -> Failure:
    """Returns the failure as a SlowDown if the response asks for a pause. Header names must be in lower case."""
    seconds = min(seconds_asked(headers.get("retry-after", ""), headers.get("date", "")), MAX_HOLD)
    return SlowDown(failure.reason, failure.message, seconds) if seconds or status == 429 else failure


@dataclass(frozen=True, slots=True)
class Backoff:
    """When a server's pause ends, and how long the next one lasts if the server doesn't say."""

    until: float = 0.0
    next_guess: float = _FIRST_GUESS

    def renewed(self, asked: float, at: float) -> "Backoff":
        """Returns the backoff after another refusal. Refusals that arrive during a pause don't double the guess."""
        if asked or at < self.until:
            return Backoff(max(self.until, at + asked), self.next_guess)
        return Backoff(at + self.next_guess, min(self.next_guess * 2, _MAX_GUESS))
