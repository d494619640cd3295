"""What an HTTP status says about trying again."""

from collections.abc import Mapping
from email.utils import formatdate

from browserwatch.model.retry_after import seconds_asked
from browserwatch.notify.message import ErrorKind


def error_kind(status: int) -> ErrorKind:
    if status in (400, 413, 422):
        return "rejected"
    return "temporary" if status >= 500 or status in (408, 409, 423, 425, 429) else "permanent"


def retry_after(headers: Mapping[str, str]) -> float:
    """Returns the seconds that a Retry-After header asks for, or 0."""
    return seconds_asked(headers.get("Retry-After", ""), headers.get("Date") or formatdate(usegmt=True))
