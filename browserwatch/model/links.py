"""The addresses of rows."""

import re
from urllib.parse import urljoin, urlsplit

_MAX_CHARACTERS = 4_000
# Only names that never say which page is meant. `ref`, `id` and `source` sometimes do.
_TRACKING = re.compile(
    r"(utm_\w+|mtm_\w+|pk_(campaign|kwd|source|medium)|mc_[ce]id|_ga|_gl|_hs(enc|mi)|[dg]clid|[gw]braid|gad_source"
    r"|(fb|ms|tt|tw|y)cl[k]?id|igshid|srsltid|mkt_tok|trk|trk_?info|tracking_?id|_trksid|_trkparms|spm"
    r"|phpsessid|jsessionid)(=|$)",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/;]*", re.IGNORECASE)


def web_link(written: object, base: str = "") -> str | None:
    """Returns an address in full, or None unless it is an http or https one that is safe to show as a link."""
    if not isinstance(written, str) or not (written := written.strip()) or len(written) > _MAX_CHARACTERS:
        return None
    try:
        is_absolute = written.lower().startswith(("http://", "https://"))
        parts = urlsplit(link := written if is_absolute else urljoin(base, written))
    except ValueError:
        return None
    is_web = parts.scheme in ("http", "https") and parts.hostname and link.isprintable()
    return link.replace(" ", "%20") if is_web else None


def without_tracking(link: str) -> str:
    """Returns an address without the well-known parameters that only say how a visitor came to it."""
    address, hash_mark, fragment = link.partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(one for one in query.split("&") if not _TRACKING.match(one))
    return _SESSION_IN_PATH.sub("", path) + (f"?{kept}" if kept else "") + hash_mark + fragment
