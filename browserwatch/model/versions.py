"""Finds version numbers in text, and puts them in order."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from packaging.version import Version

# The stages that `packaging` knows, and others that come before any of those.
_STAGES, _EARLY_STAGES = "alpha|beta|preview|pre|rc|dev|post", "snapshot|nightly|canary|next|insiders?|milestone|ea"
_NUMBER = r"\d{1,18}"
_SUFFIX = (
    rf"(?:(?:[-._~ ]?(?:{_STAGES})|[-._~](?:{_EARLY_STAGES})|(?:a|b|-m)(?=\d))(?![a-z])"
    rf"(?:[-._]?{_NUMBER}| \d\d?(?![\w.]))?(?:\.(?:{_NUMBER}|{_STAGES})){{0,4}}"
    rf"|(?:-|-?p|-r|_|u){_NUMBER}(?:\.{_NUMBER}){{0,4}}|(?<=\.\d)[a-z](?![a-z]))"
)
_VERSION = re.compile(rf"(?P<release>{_NUMBER}(?:\.{_NUMBER}){{0,7}})(?P<suffix>{_SUFFIX})?(?!\d|\.\d)", re.IGNORECASE)
_IN_TEXT = re.compile(rf"(?<![\d$€£¥])(?<!\d[.,:])(?P<marked>\b(?:v\.?|version:? ))?{_VERSION.pattern}", re.IGNORECASE)
_MEASURE = re.compile(r" ?(?:[%$€£]|[kmgt]i?b\b|[km]\b|stars?\b)", re.IGNORECASE)
_DATE = re.compile(r"\d\d?\.\d\d?\.(?:19|20)\d\d")


def find_versions(text: str) -> list[str]:
    """Returns the versions in a text, without any `v`. Sizes, prices, dates and bare whole numbers are none."""
    found = []
    for match in _IN_TEXT.finditer(text):
        release = match["release"]
        is_amount = _MEASURE.match(text, match.end("release")) and release.count(".") < 2
        if match["marked"] or release == text or ("." in release and not is_amount and not _DATE.fullmatch(release)):
            found.append(release + (match["suffix"] or ""))
    return found


def version_order(written: str) -> tuple[Version, tuple[tuple[bool, int, str], ...]]:
    """Returns a key that sorts versions, or raises ValueError. A pre-release comes before its release."""
    from packaging.version import Version

    if not (match := _VERSION.fullmatch(written.removeprefix("v"))):
        raise ValueError(f"{written!r} is not a version. Write it like 2.10.0 or 3.0.0-rc.1.")
    parts = re.findall(r"\d+|[a-z]+", (match["suffix"] or "").lower())
    if not parts:
        stage = ""
    elif re.fullmatch(_STAGES, parts[0]) or (parts[0] in ("a", "b") and len(parts) > 1):
        stage = parts.pop(0)
    else:
        # What remains is a patch, as in 9.6p1, 1.1.1w and 2.4-3.
        stage = "dev" if re.fullmatch(f"{_EARLY_STAGES}", parts[0]) or (parts[0] == "m" and parts[1:]) else "post"
    rest = tuple((False, int(part), "") if part.isdigit() else (True, 0, part) for part in parts)
    return Version(match["release"] + stage), rest
