"""What an HTTP status says about trying again."""

from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from time import time

from browserwatch.alerts.message import Trouble


def trouble(status: int) -> Trouble:
    if status in (400, 413, 422):
        return "rejected"
    return "passing" if status >= 500 or status in (408, 409, 423, 425, 429) else "permanent"


def retry_after(headers: Mapping[str, str]) -> float:
    """In seconds. A date is measured against the server's own clock, if it gave that."""
    asked = headers.get("Retry-After", "").strip()
    try:
        if asked.replace(".", "", 1).isdecimal():
            return float(asked)
        now = parsedate_to_datetime(headers["Date"]).timestamp() if "Date" in headers else time()
        return max(0, parsedate_to_datetime(asked).timestamp() - now)
    except (ValueError, OverflowError):
        return 0
