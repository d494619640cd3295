"""Files that are watched by their SHA-512."""

from hashlib import sha512

import pytest

from browserwatch.notify.wording import news
from tests.pdfs import pdf
from tests.site import Page

pytestmark = pytest.mark.parametrize("engine", ["browser", "http"])


def test_a_file_that_is_not_text_is_read_as_its_checksum(watcher, engine):
    office = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    for body, kind in (
        (b"\x89PNG\r\n", "image/png"),
        (b"PK", office),
        (b"MZ\0\xff", "text/plain"),
        (b"ID3", "audio/mpeg"),
    ):
        assert watcher.value(Page(body, kind), engine=engine) == sha512(body).hexdigest(), kind


def test_a_checksum_is_of_the_bytes_that_were_sent(watcher, engine):
    for body, kind in ((b"<p>Caf\xe9", "text/html; charset=latin-1"), (pdf("Fee"), "application/pdf")):
        values = watcher.read(Page(body, kind), values={"sum": {"type": "checksum"}, "text": {}}, engine=engine).values
        assert values["sum"] == sha512(body).hexdigest()
        assert "Café" in values["text"] or values["text"] == "Fee"


def test_a_page_in_a_file_s_place_is_no_change(watcher, engine):
    statuses = []
    for page in (Page(b"MZ\0one", "application/zip"), "<p>Back soon", Page(b"MZ\0two", "application/zip")):
        watcher.site["/"] = page
        statuses.append((verdict := watcher.check(engine=engine)).status)
    assert statuses == ["first", "failed", "changed"]
    assert news(verdict.alerts[0], 0).startswith("text changed (SHA-512 ")
