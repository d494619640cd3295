"""What an HTTP status says about trying again."""

from collections.abc import Mapping
from email.utils import formatdate

from browserwatch.model.retry_after import seconds_asked
from browserwatch.notify.message import SUSPECT_LATE, SUSPECT_SOON, ErrorKind, SendError

CHECK_THE_RECEIVER = " Check the receiver's address and credentials."


def send_error(text: str, status: int, retry_after: float = 0) -> SendError:
    """Returns the error for a response with that status. A server that asks for a wait is not blaming the message."""
    if status < 500 or retry_after:
        return SendError(text, error_kind(status), retry_after)
    return SendError(text, suspect_after=SUSPECT_LATE if status in (502, 503, 504) else SUSPECT_SOON)


def error_kind(status: int) -> ErrorKind:
    if status in (400, 413, 422):
        return "rejected"
    return "temporary" if status >= 500 or status in (408, 409, 423, 425, 429) else "permanent"


def retry_after(headers: Mapping[str, str]) -> float:
    """Returns the seconds that a Retry-After header asks for, or 0."""
    return seconds_asked(headers.get("Retry-After", ""), headers.get("Date") or formatdate(usegmt=True))
