"""What every kind of receiver is given, and how it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from browserwatch.model.alerts import Notice

MAX_PICTURES = 3
ANSWER_SECONDS = 30

# passing: it may work soon. permanent: not until someone acts. rejected: this message won't, though others may.
ErrorKind = Literal["passing", "permanent", "rejected"]


@dataclass(frozen=True, slots=True)
class Message:
    notices: tuple[Notice, ...]
    # JPEGs, by notice id.
    pictures: Mapping[str, bytes] = field(default_factory=dict)
    digest: bool = False
    # With nothing from the page in it, for a receiver that rejected the whole.
    brief: bool = False
    # Those who still lack it, when some of the receiver's recipients have it.
    only_to: tuple[str, ...] | None = None


class SendError(Exception):
    """Says what went wrong, for people."""

    def __init__(self, text: str, trouble: ErrorKind = "passing", retry_after: float = 0) -> None:
        super().__init__(text)
        self.trouble = trouble
        self.retry_after = retry_after


@dataclass(frozen=True, slots=True)
class Receipt:
    """The server's answer to a message that it took, if perhaps not for everyone."""

    answer: str
    # The recipients that were refused, and why.
    missed: tuple[str, ...] = ()
    error: SendError | None = None
    # What went missing from a message that did arrive.
    warning: str | None = None
