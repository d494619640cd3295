"""Makes a recorded request again, with the tokens and times that a new visit would have put in it."""

import re
from collections.abc import Container, Mapping
from urllib.parse import quote, unquote

from browserwatch.engines.http.client import Request
from browserwatch.engines.revalidation import times, tokens
from browserwatch.model.recordings import Input

# Chromium adds this below the level at which an image's request is recorded, and servers choose a format by it.
_ACCEPT_IMAGES = "image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8"
_FROM_THE_PAGE = ("user-agent", "accept-language")


def repeated(
    recorded: Input, page: Input, passed_on: Mapping[str, str], elapsed: float, jar_names: Container[str]
) -> Request:
    """Returns the request to send.

    `passed_on` has the tokens that this visit's answers have given in place of recorded ones. Cookies that are in
    the jar are left to it; the others were set by the page's scripts, and go as they were recorded.
    """
    replacements = {
        encode(old): encode(new) for old, new in passed_on.items() for encode in (str, unquote, _percent_encoded)
    }
    for gap in recorded.request_gaps:
        if gap.kind == "time":
            replacements[gap.text] = times.later(gap.text.encode(), elapsed).decode()
        elif not any(old in gap.text or gap.text in old for old in replacements):
            # The page made it up. Sent again, it could get a cached answer.
            replacements[gap.text] = tokens.another_like(gap.text)

    def renewed(text: str) -> str:
        for old, new in replacements.items():
            text = text.replace(old, new)
        return text

    headers = {name: page.request_headers[name] for name in _FROM_THE_PAGE if name in page.request_headers}
    headers |= {"accept": _ACCEPT_IMAGES} if recorded.kind == "image" else {}
    headers |= {name: renewed(value) for name, value in recorded.request_headers.items()}
    pairs = (cookie.partition("=") for cookie in headers.pop("cookie", "").split("; "))
    cookies = {name: value for name, _, value in pairs if name and name not in jar_names}
    if etag := validator(recorded):
        headers["If-None-Match"] = etag
    body = renewed(recorded.request_body).encode("latin-1", "replace")
    return Request(renewed(recorded.url), recorded.method, body, headers, cookies, reads_anything=True)


def validator(recorded: Input) -> str:
    """Returns the ETag by which the server may say that the answer still stands, if there is one to trust.

    A page's or a data request's can stay the same while a header or a cookie that goes with it changes, and a weak
    one while its body does. So those are always fetched.
    """
    etag = recorded.headers.get("etag", "")
    is_file = recorded.kind in ("script", "stylesheet", "image", "font") and recorded.status == 200
    return etag if is_file and recorded.method == "GET" and re.fullmatch(r'(W/)?"[!-~]*"', etag) else ""


def _percent_encoded(text: str) -> str:
    return quote(text, safe="")
