"""Recognises the present time in a text, as servers and scripts write it for each other, and moves it on."""

import re
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

_COLON = rb"(?::|%3[Aa])"
TIME = re.compile(
    rb"(?P<iso>\d{4}-\d\d-\d\d[T ]\d\d%b\d\d%b\d\d)(?:[.,]\d{1,9})?(?P<zone>Z|[+-]\d\d:?\d\d)?" % (_COLON, _COLON)
    + rb"|(?P<http>[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT)"
    + rb"|(?<![0-9A-Za-z.])(?P<unix>[12]\d{9})(?:\d{3}){0,3}(?:\.\d{1,9})?(?![0-9A-Za-z])"
)
MAX_LENGTH = 45
# How far a server's clock may be from ours. With no zone, a time is the present if it is that in some zone.
_SKEW_SECONDS, _SKEW_WITHOUT_ZONE_SECONDS = 300, 90
_ZONE_STEP_SECONDS, _MAX_ZONE_SECONDS = 1800, 14 * 3600


def is_present(text: bytes, now: float) -> bool:
    """Returns whether the whole text is a time, and that time is `now`."""
    if (found := TIME.fullmatch(text)) is None:
        return False
    try:
        ahead = _seconds(found) - now
    except ValueError:
        return False
    if found["iso"] and not found["zone"]:
        zone = round(ahead / _ZONE_STEP_SECONDS) * _ZONE_STEP_SECONDS
        return abs(zone) <= _MAX_ZONE_SECONDS and abs(ahead - zone) <= _SKEW_WITHOUT_ZONE_SECONDS
    return abs(ahead) <= _SKEW_SECONDS


def later(text: bytes, seconds: float) -> bytes:
    """Returns a time that many whole seconds later, written in the same way."""
    found, step = TIME.fullmatch(text), round(seconds)
    assert found
    if found["unix"]:
        return b"%d" % (int(found["unix"]) + step) + text[found.end("unix") :]
    if found["http"]:
        return datetime.fromtimestamp(_seconds(found) + step, UTC).strftime("%a, %d %b %Y %H:%M:%S GMT").encode()
    written = found["iso"].decode()
    moved = (_naive(found) + timedelta(seconds=step)).isoformat(written[10])
    return moved.replace(":", "%3A" if "%" in written else ":").encode() + text[found.end("iso") :]


def _seconds(found: re.Match[bytes]) -> float:
    if found["unix"]:
        return int(found["unix"])
    if found["http"]:
        return parsedate_to_datetime(found["http"].decode()).timestamp()
    return datetime.fromisoformat(_naive(found).isoformat() + (found["zone"] or b"Z").decode()).timestamp()


def _naive(found: re.Match[bytes]) -> datetime:
    return datetime.fromisoformat(re.sub(_COLON, b":", found["iso"]).decode())
