"""JSON, feeds, text and PDFs, in the browser and without it."""

import pytest

from browserwatch.model import limits
from tests.site import Page, redirect

engines = pytest.mark.parametrize("engine", ["browser", "http"])
RSS = """<?xml version="1.0" encoding="{}"?><rss xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>All</title>
<item><title>Café &amp; co</title><link>https://a.example/1</link><pubDate>Mon</pubDate><dc:creator>Newsroom</dc:creator></item>
<item><title><![CDATA[<Two>]]></title><link>https://a.example/2</link></item></channel></rss>"""


def pdf(line):
    stream = f"BT /F1 12 Tf 20 50 Td ({line}) Tj ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 99] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF".encode()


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
    assert watcher.value(page, engine=engine).reason == "unsupported"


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
