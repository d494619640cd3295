"""What is asked of a reader, and what it answers."""

from dataclasses import dataclass, field
from enum import IntEnum

from browserwatch.core.errors import Failure
from browserwatch.core.values import Values


class Pace(IntEnum):
    """How many shortcuts a reading takes."""

    PATIENT = 0  # none: it waits for everything
    THOROUGH = 1  # it doesn't wait for requests that never ended before
    BRISK = 2  # nor for timers that did nothing, or for the repeats of what repeats for ever
    LEAN = 3  # and it loads no images


@dataclass(frozen=True, slots=True)
class Habits:
    """What a page was seen to do. Requests and timers are named by keys that hold from one visit to the next."""

    # Same-site script and data requests that succeeded, and data requests to any site that did.
    needs: frozenset[str] = frozenset()
    data: frozenset[str] = frozenset()
    # What was not worth waiting for.
    hanging: frozenset[str] = frozenset()
    idle: frozenset[str] = frozenset()
    repeating: frozenset[str] = frozenset()
    # For `engine: http`: the request headers that ask whether this answer still stands.
    validators: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Plan:
    pace: Pace = Pace.PATIENT
    habits: Habits = Habits()
    baseline: Values | None = None
    # Take a picture if the values differ from the baseline. One is always taken of a failure.
    picture: bool = False
    # A browser's cookies and storage, as JSON, for a monitor with a login.
    session: str | None = None


@dataclass(frozen=True, slots=True)
class Reading:
    pace: Pace
    url: str
    seconds: float = 0.0
    values: Values = field(default_factory=dict)
    failure: Failure | None = None
    habits: Habits = Habits()
    # Same-site script and data requests that failed, by key.
    broken: dict[str, Failure] = field(default_factory=dict)
    # False if the page was seen to depend on something that this pace leaves out.
    trusted: bool = True
    picture: bytes | None = None
    session: str | None = None


@dataclass(frozen=True, slots=True)
class SignIn:
    """A login's stored session, and how its latest attempts went."""

    recipe: str
    session: str | None = None
    signed_in_at: float = 0.0
    failure: Failure | None = None
    rejections: int = 0
    retry_at: float = 0.0
