"""JSON, feeds, text and PDFs, in the browser and without it."""

import tomllib

import pytest

from browserwatch.model import limits
from tests.pdfs import pdf
from tests.programs import ROOT
from tests.site import Page, redirect

engines = pytest.mark.parametrize("engine", ["browser", "http"])
RSS = """<?xml version="1.0" encoding="{}"?><rss xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>All</title>
<item><title>Café &amp; co</title><link>https://a.example/1</link><pubDate>Mon</pubDate><dc:creator>Newsroom</dc:creator></item>
<item><title><![CDATA[<Two>]]></title><link>https://a.example/2</link></item></channel></rss>"""


@engines
def test_json(watcher, engine):
    page = Page('{"n": 7.125, "name": "Café <b>", "tags": ["a", "b"], "none": []}', "application/json")
    values = {
        "n": {"json": "$.n", "type": "number"},
        "name": {"json": "$.name"},
        "tags": {"json": "$.tags", "type": "list"},
        "none": {"json": "$.none", "type": "list"},
    }
    reading = watcher.read(page, values=values, engine=engine, locale="de")
    assert reading.values == {"n": 7.125, "name": "Café <b>", "tags": ["a", "b"], "none": []}


@engines
@pytest.mark.parametrize("headers", [{}, {"Content-Disposition": "attachment; filename=a.pdf"}])
def test_a_pdf_gives_its_text(watcher, engine, headers):
    watcher.site["/a.pdf"] = Page(pdf("Fee: 80 EUR"), "application/pdf", headers=headers)
    assert watcher.value(redirect("/a.pdf"), {"type": "number"}, engine=engine) == 80


@engines
@pytest.mark.parametrize("kind", ["text/plain", "text/csv", "text/plain; charset=utf-8"])
def test_plain_text(watcher, engine, kind):
    assert watcher.value(Page("café,<b>\r\n1,2\r\n", kind), engine=engine) == "café,<b>\n1,2"


@engines
def test_a_declared_charset_is_used(watcher, engine):
    assert watcher.value(Page("café".encode("latin-1"), "text/plain; charset=iso-8859-1"), engine=engine) == "café"


@pytest.mark.parametrize("kind", ["application/rss+xml", "application/xml", "text/xml"])
@pytest.mark.parametrize("encoding", ["utf-8", "iso-8859-1"])
def test_a_feed(watcher, kind, encoding):
    values = {
        "titles": {"select": "item > title", "type": "list"},
        "links": {"rows": "//item", "key": "title", "select": "link"},
        "date": "pubDate",
        "creator": "//dc:creator",
    }
    assert watcher.read(Page(RSS.format(encoding).encode(encoding), kind), values=values).values == {
        "titles": ["Café & co", "<Two>"],
        "links": {"Café & co": "https://a.example/1", "<Two>": "https://a.example/2"},
        "date": "Mon",
        "creator": "Newsroom",
    }


def test_xpath_ignores_a_feeds_default_namespace(watcher):
    page = Page(
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/v2"/></entry></feed>', "application/atom+xml"
    )
    assert watcher.value(page, {"select": "//entry/link/@href"}) == f"{watcher.site.url}/v2"


@engines
@pytest.mark.parametrize(
    "page",
    [
        Page(b"\x89PNG\r\n", "image/png"),
        Page(b"PK", "application/octet-stream"),
        Page(b"%PDF-1.4 cut short", "application/pdf"),
    ],
    ids=["image", "binary", "damaged pdf"],
)
def test_other_files_are_unsupported(watcher, engine, page):
    assert watcher.value(page, {"type": "number"}, engine=engine).reason == "unsupported"


@engines
def test_an_error_page_in_place_of_json_is_not_an_absent_value(watcher, engine):
    assert watcher.value("<p>Back soon", {"json": "$.n", "optional": True}, engine=engine).reason == "unsupported"


@engines
def test_limits(watcher, engine, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 1000)
    assert watcher.value("word " * 300, engine=engine).reason == "too_large"
    monkeypatch.setattr(limits, "RESPONSE_BYTES", 500)
    assert watcher.value("a" + " " * 600, engine=engine).reason == "too_large"


def test_too_many_rows(watcher, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 5)
    assert watcher.value("<li>a" * 6, {"select": "li", "type": "list"}).reason == "too_large"


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_a_pdf_is_locked_only_if_it_needs_a_password_to_open(watcher, algorithm):
    def read(password):
        file = pdf("Open", user_password=password, owner_password="editor", algorithm=algorithm)
        return watcher.value(Page(file, "application/pdf"), engine="http")

    assert (read(""), "needs a password" in read("secret").message) == ("Open", True)


def test_aes_is_installed_for_users_and_not_only_for_tests():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert any(one.startswith("pypdf[crypto]") for one in dependencies)


@engines
def test_latin_1_means_windows_1252(watcher, engine):
    assert watcher.value(Page(b"10\x9620 \x80", "text/plain; charset=iso-8859-1"), engine=engine) == "10–20 €"


@engines
@pytest.mark.parametrize(("kind", "spec"), [("text/plain; charset=utf-8", {}), ("application/json", {"json": "$"})])
def test_a_change_in_undecodable_bytes_is_a_change(watcher, engine, kind, spec):
    statuses = []
    for body in (b'"caf\xe9"', b'"caf\xe9"', b'"caf\xe8"'):
        watcher.site["/"] = Page(body, kind)
        statuses.append(watcher.check(engine=engine, values={"v": spec}).status)
    assert statuses == ["first", "unchanged", "changed"]
