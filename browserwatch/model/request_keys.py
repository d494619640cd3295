"""Recognises a request on another visit, though tokens, dates or its whole query may differ."""

import hashlib
import re
from typing import NamedTuple

from browserwatch.model.urls import bare

# Random numbers, UUIDs, timestamps, nonces and build hashes.
_TOKEN = re.compile(r"0\.\d{4,}|[0-9a-fA-F-]{32,}|(?<![A-Za-z0-9])(?=[A-Za-z]*\d)[A-Za-z0-9]{8,}")
_DIGITS = re.compile(r"\d+")
# One address serves all of a GraphQL or JSON-RPC service, so the operation tells its requests apart.
_OPERATION = re.compile(r"""(?:"(?:operationName|method|query)" ?: ?"|[?&]operationName=)([^"&]{1,200})""")
_MAX_COMPARED = 20_000


class RequestKey(NamedTuple):
    """Digests of a request's method, address and body, each of which leaves out more than the one before."""

    exact: str
    without_tokens: str
    without_numbers: str
    # The path without tokens and numbers, and the operation. The query and the rest of the body are left out.
    endpoint: str

    def closeness(self, other: "RequestKey") -> int:
        """Returns 4 for the very same request, down to 1 for the same endpoint, and 0 for an unrelated one."""
        return next((len(self) - level for level in range(len(self)) if self[level] == other[level]), 0)


def request_key(method: str, url: str, body: str = "") -> RequestKey:
    whole = f"{method} {url.partition('#')[0]} {body}"
    start = whole[:_MAX_COMPARED]
    stable = _TOKEN.sub("", start)
    endpoint = without_numbers(" ".join([method, bare(url)[:_MAX_COMPARED], *_OPERATION.findall(start)]))
    return RequestKey(*map(_digest, (whole, stable, _DIGITS.sub("", stable), endpoint)))


def without_numbers(text: str) -> str:
    """Returns the text without its tokens and digits."""
    return _DIGITS.sub("", _TOKEN.sub("", text))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=5).hexdigest()
