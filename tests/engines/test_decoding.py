"""Bytes become text as they do in a browser."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.engines.decoding import decode
from browserwatch.model.text import normalise


@pytest.mark.parametrize(
    ("body", "content_type", "expected"),
    [
        (b"10\x9620 \x80", "text/plain; charset=ISO-8859-1", "10–20 €"),
        (b"\x80", 'text/plain; charset="us-ascii"', "€"),
        ("①髙".encode("cp932"), "text/html; charset=shift_jis", "①髙"),
        ("镕€".encode("gb18030"), "text/html; charset=gb2312", "镕€"),
        (codecs.BOM_UTF8 + "é".encode(), "text/plain; charset=latin1", "é"),
        ("é".encode("utf-16"), "text/csv", "é"),
        ("é".encode("utf-16"), "application/json", "é"),
        (b"<meta charset = latin1>\x80", "text/html", "€"),
        (b"<meta charset=koi8-r>\x80", "text/html; charset=latin1", "€"),
        ("<!-- <meta charset=latin1> -->é".encode(), "text/html", "é"),
        ("<meta charset=utf-16>é".encode(), "text/html", "é"),
        (b"<?xml version='1.0' encoding='iso-8859-15'?>\xa4", "text/xml", "€"),
        ("<meta charset=latin1>é".encode(), "text/plain", "é"),
        ('"<meta charset=latin1>é'.encode(), "application/json", "é"),
        ("é".encode(), "text/plain; charset=nonsense", "é"),
        (b"aGk=", "text/plain; charset=base64", "aGk="),
        (b"plain", "text/plain; charset=iso-2022-kr", "plain"),
    ],
)
def test_the_encoding_is_chosen_as_the_standard_says(body, content_type, expected):
    assert decode(body, content_type).endswith(expected)


@pytest.mark.parametrize("charset", ["utf-8", "shift_jis", "euc-kr", "windows-1253"])
def test_undecodable_bytes_differ_and_can_be_stored(charset):
    texts = [normalise(decode(b"a%c " % byte, f"text/plain; charset={charset}")) for byte in (0xD2, 0xE9, 0xEA, 0xFF)]
    assert len({text.encode() for text in texts}) == 4


@given(
    st.binary(),
    st.sampled_from(["", "utf-8", "utf-16", "big5", "euc-jp", "iso-2022-jp", "x-user-defined", "hz-gb-2312"]),
)
def test_any_bytes_give_text_that_can_be_stored(body, charset):
    text = decode(body, f"text/html; charset={charset}")
    assert text.encode().decode() == text
