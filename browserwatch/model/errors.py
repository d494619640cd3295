"""The two kinds of error that are meant for people."""

from dataclasses import dataclass
from typing import Literal, Self

Reason = Literal[
    "network",
    "tls",
    "timeout",
    "http_status",
    "blocked",
    "not_found",
    "empty",
    "not_a_number",
    "ambiguous",
    "step",
    "login",
    "too_large",
    "unsupported",
    "forbidden",
    "browser",
]
# The page came, and only what was looked for on it did not.
MISSES: tuple[Reason, ...] = ("not_found", "empty", "not_a_number", "ambiguous")


class UserError(Exception):
    """Something the operator must put right. The message names the cause and the fix."""


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a page could not be read."""

    reason: Reason
    message: str


@dataclass(frozen=True, slots=True)
class SlowDown(Failure):
    """The server asked to be left alone: for that many seconds or, with 0, for a while."""

    seconds: float


@dataclass(frozen=True, slots=True)
class BadSelector(Failure):
    """The selector is not valid, so waiting won't help."""


@dataclass(frozen=True, slots=True)
class Unmatched(Failure):
    """The selector of a value matched nothing at all."""

    selector: str
    value: str = ""


class ReadError(Exception):
    """Ends a reading with a failure."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.failure = Failure(reason, message)

    @classmethod
    def of(cls, failure: Failure) -> Self:
        error = cls(failure.reason, failure.message)
        error.failure = failure
        return error
