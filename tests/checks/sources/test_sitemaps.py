import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.checks.sources.sitemaps import parse
from browserwatch.model import limits
from browserwatch.model.errors import ReadError

BASE = "https://a.example/sitemap.xml"
WHOLE = b"""\xef\xbb\xbf
<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="i">
<url><loc> https://a.example/a?x=1&amp;y=2 </loc><image:image><image:loc>/a.png</image:loc></image:image></url>
<url><loc><![CDATA[/b#top]]></loc></url><url><loc>/b</loc></url><url><loc>file:///a</loc></url></urlset>"""
PAGES = ["https://a.example/a?x=1&y=2", "https://a.example/b"]


@pytest.mark.parametrize("body", [WHOLE, gzip.compress(WHOLE), "\r\n".join(PAGES).encode()], ids=["xml", "gz", "text"])
def test_forms(body):
    assert parse(body, BASE, None).pages == PAGES
    assert parse(body, BASE, "/b$").pages == PAGES[1:]


@given(st.integers(0, len(WHOLE) - 1), st.booleans())
def test_a_cut_off_sitemap_lists_nothing(length, is_packed):
    whole = gzip.compress(WHOLE) if is_packed else WHOLE
    with pytest.raises(ReadError):
        parse(whole[: length % len(whole)], BASE, None)


@given(st.integers(0, len(WHOLE)), st.binary(max_size=5))
def test_damage_gives_web_addresses_or_a_failure(place, damage):
    with suppress(ReadError):
        assert all(url.startswith("http") for url in parse(WHOLE[:place] + damage + WHOLE[place:], BASE, None).pages)


@pytest.mark.parametrize(
    "body",
    [b"<html><body>Sign in</body></html>", b'<!DOCTYPE a [<!ENTITY a "b">]><urlset>&a;</urlset>', b"<urlset>" * 99],
)
def test_other_documents_are_refused(body):
    with pytest.raises(ReadError, match="not a sitemap"):
        parse(body, BASE, None)


def test_unpacking_is_bounded(monkeypatch):
    monkeypatch.setattr(limits, "RESPONSE_BYTES", 1000)
    with pytest.raises(ReadError, match="once it is unpacked"):
        parse(gzip.compress(b" " * 2000), BASE, None)
