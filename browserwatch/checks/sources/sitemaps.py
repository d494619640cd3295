"""Parses one sitemap: XML or a text of addresses, perhaps compressed. It is untrusted, so all work is bounded."""

import gzip
import io
import zlib
from typing import NamedTuple
from urllib.parse import urljoin
from xml.parsers import expat

from browserwatch.model import limits, patterns
from browserwatch.model.errors import ReadError
from browserwatch.model.fields import checked_url

MAX_URL_CHARACTERS = 2048
_ENTRIES = {"urlset": "url", "sitemapindex": "sitemap"}
_MAX_DEPTH = 20


class Sitemap(NamedTuple):
    """The pages that a sitemap lists, or the sitemaps that an index does, and its size once it is unpacked."""

    pages: list[str]
    sitemaps: list[str]
    size: int


def parse(body: bytes, url: str, match: str | None) -> Sitemap:
    """Returns what the sitemap lists, or raises ReadError. `match` picks among pages, and not among sitemaps."""
    body = _unpacked(body).removeprefix(b"\xef\xbb\xbf").lstrip()
    if body[:8].lower().startswith((b"http://", b"https://")):
        root, found = "urlset", body.decode(errors="replace").splitlines()
    else:
        root, found = _locations(body)
    if root == "sitemapindex":
        return Sitemap([], addresses(found, url, None), len(body))
    return Sitemap(addresses(found, url, match), [], len(body))


def addresses(texts: list[str], base: str, match: str | None) -> list[str]:
    """Returns the distinct web addresses among the texts, made absolute, in which `match` is found."""
    found: dict[str, None] = {}
    for text in filter(None, map(str.strip, texts)):
        try:
            url = checked_url(urljoin(base, text))
        except ValueError:
            continue
        page, _, fragment = url.partition("#")
        # A fragment is a page of its own only where an application routes by it.
        url = url if fragment.startswith(("/", "!")) else page
        if len(url) <= MAX_URL_CHARACTERS and (not match or patterns.matches(match, url, 1)):
            found[url] = None
    return list(found)


def _unpacked(body: bytes) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(limits.RESPONSE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise ReadError("unsupported", "Its gzip data is damaged or cut off.") from None
    if len(body) > limits.RESPONSE_BYTES:
        raise ReadError("too_large", f"It is over {limits.RESPONSE_BYTES // 10**6} MB once it is unpacked.")
    return body


def _locations(body: bytes) -> tuple[str, list[str]]:
    """Returns the root's name and each entry's `loc`. Those of images and videos lie deeper, and are left out."""
    path: list[str] = []
    roots: list[str] = []
    found: list[list[str]] = []
    not_a_sitemap = ReadError("unsupported", "It is not a sitemap. The site's robots.txt usually names the right one.")

    def is_in_location() -> bool:
        return path[1:] == [_ENTRIES[path[0]], "loc"]

    def start(name: str, attributes: object) -> None:
        path.append(name.rpartition(":")[2])
        if path[0] not in _ENTRIES or len(path) > _MAX_DEPTH:
            raise not_a_sitemap
        if len(path) == 1:
            roots.append(path[0])
        elif is_in_location():
            found.append([])

    def refuse_doctype(*_: object) -> None:
        # Without one there are no entities, to expand or to fetch.
        raise not_a_sitemap

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler, parser.StartElementHandler = refuse_doctype, start
    parser.EndElementHandler = lambda name: path.pop()
    parser.CharacterDataHandler = lambda text: found[-1].append(text) if is_in_location() else None
    try:
        parser.Parse(body, True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        if not roots:
            raise not_a_sitemap from None
        raise ReadError("unsupported", f"Its XML is damaged or cut off ({error}).") from None
    return roots[0], list(map("".join, found))
