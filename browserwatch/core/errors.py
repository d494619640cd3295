"""The two kinds of error that are meant for people."""

from dataclasses import dataclass
from typing import Literal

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


class UserError(Exception):
    """Something the operator must put right. The message names the cause and the fix."""


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a page could not be read."""

    reason: Reason
    message: str


class Unreadable(Exception):
    """Ends a reading with a failure."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.failure = Failure(reason, message)
