"""Makes aiohttp send a URL as it was written.

Given a string, aiohttp decodes some escapes (`%2F` in a query becomes `/`) and adds others, which breaks signatures.
"""

import re
import string
from urllib.parse import quote, unquote, urlsplit

from yarl import URL

_SENT_AS_WRITTEN = "".join(sorted(set(string.punctuation) - set('"<>')))
_IN_A_BROWSERS_PATH = str.maketrans({"\\": "/", **{mark: quote(mark) for mark in "^`{|}"}})
_DOT_SEGMENT = re.compile(r"(?<![^/])(?:\.|%2e){1,2}(?![^/])", re.IGNORECASE)


def exact_url(url: str, base: URL | None = None) -> URL:
    """Returns the URL with its path and query as written. A relative one, as in a redirect, is resolved against `base`.

    As in a browser, what a request line can't hold is escaped (spaces, quotes, angle brackets and non-ASCII text), the
    host is put in punycode, and `.` and `..` segments are resolved. Raises ValueError if it is not a URL.
    """
    parts = urlsplit(url)
    path, query, fragment = (
        quote(part, safe=_SENT_AS_WRITTEN, errors="surrogateescape")
        for part in (parts.path, parts.query, parts.fragment)
    )
    if parts.netloc:
        base = URL(f"{parts.scheme or (base.scheme if base else '')}://{parts.netloc}")
    elif base is None or parts.scheme not in ("", base.scheme):
        return URL(url)
    if path and not path.startswith("/"):
        path = f"{base.raw_path.rpartition('/')[0]}/{path}"  # `join` would decode the base's part
    return base.join(URL.build(path=path, query_string=query, fragment=fragment, encoded=True))


def browser_url(url: str, base: URL | None = None) -> URL:
    """Returns `exact_url` with the few further changes that Chromium makes, so that both engines send the same."""
    path, mark, query = url.partition("#")[0].partition("?")
    path = _DOT_SEGMENT.sub(lambda dots: unquote(dots[0]), path.translate(_IN_A_BROWSERS_PATH))
    return exact_url(path + mark + query.replace("'", "%27"), base)
