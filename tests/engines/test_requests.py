# ruff: noqa: E501 (each test page stays in one piece)
"""What is sent, and to whom."""

import asyncio
import ssl
from dataclasses import replace

import pytest
import trustme

from browserwatch.engines.browser.pool.guard_proxy import GuardProxy
from browserwatch.engines.reader import Reader
from browserwatch.model.address_policy import AddressPolicy
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.model.secrets import Secrets
from tests.pdfs import pdf
from tests.site import Page, Site, redirect, script, text

engines = pytest.mark.parametrize("engine", ["browser", "http"])
CREDENTIALS = {"headers": {"X-Key": "k"}, "cookies": {"c": "v"}, "basic_auth": "user:pass"}


def credentials_in(request):
    return [request.headers.get(name) for name in ("X-Key", "Cookie", "Authorization")]


@engines
def test_credentials_do_not_follow_a_redirect_to_another_origin(watcher, engine):
    site = watcher.site
    site["/"], site["/here"], site["/there"] = redirect("/here"), redirect(f"{site.other_url}/there"), "There"
    watcher.read(engine=engine, **CREDENTIALS)
    sent = {request.path: credentials_in(request) for request in site.requests}
    assert sent["/"] == sent["/here"] == ["k", "c=v", "Basic dXNlcjpwYXNz"]
    assert sent["/there"] == [None, None, None]


@engines
def test_credentials_do_not_go_to_another_port(watcher, engine):
    with Site() as neighbour:
        neighbour["/"], watcher.site["/back"] = redirect(watcher.site.url + "/back"), "Home"
        watcher.read(redirect(neighbour.url), engine=engine, **CREDENTIALS)
    assert credentials_in(watcher.site.requests[-1]) == ["k", "c=v", "Basic dXNlcjpwYXNz"]
    assert credentials_in(neighbour.requests[0]) == [None, None, None]


def test_credentials_go_with_the_pages_own_requests_only(watcher):
    site = watcher.site
    watcher.read(f"<p>x<script>fetch('/own'); fetch('{site.other_url}/other')</script>", **CREDENTIALS)
    sent = {request.path: credentials_in(request) for request in site.requests}
    assert (sent["/own"], sent["/other"]) == (["k", "c=v", "Basic dXNlcjpwYXNz"], [None, None, None])


@engines
def test_user_agent_and_locale(watcher, engine):
    watcher.read("x", engine=engine, user_agent="Watcher/1", locale="de-CH")
    headers = watcher.site.requests[0].headers
    assert (headers["User-Agent"], headers["Accept-Language"][:5]) == ("Watcher/1", "de-CH")


@pytest.mark.parametrize("steps", [[], [{"press": "Shift"}]])
def test_viewport(watcher, steps):
    page = "<script>document.write([innerWidth, innerHeight, screen.width, matchMedia('(max-width: 400px)').matches])</script>"
    assert watcher.value(page, viewport="390x800", steps=steps) == "390,800,390,true"


@engines
def test_a_proxy_with_a_password(watcher, engine):
    async def proxy(request):
        if request.headers.get("Proxy-Authorization") != "Basic dXNlcjpwQHNz":
            return Page(status=407, headers={"Proxy-Authenticate": "Basic realm=proxy"})
        return text(f"Asked for {request.headers['Host']}")

    with Site() as middle:
        middle["/"] = proxy
        address = middle.url.replace("://", "://user:p%40ss@")
        assert watcher.value("Direct", engine=engine, proxy=address) == f"Asked for {watcher.site.url[7:]}"


@engines
def test_certificates_are_verified(watcher, engine):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with Site(context) as secure:
        secure["/"] = text("Inside")
        assert watcher.value(url=secure.url, engine=engine).reason == "tls"
        assert watcher.value(url=secure.url, engine=engine, verify_tls=False) == "Inside"


def test_http_starts_no_browser_and_asks_conditionally(watcher):
    current = {"etag": '"1"', "body": "Left: 5"}

    async def page(request):
        fresh = request.headers.get("If-None-Match") == current["etag"]
        return text("" if fresh else current["body"], status=304 if fresh else 200, headers={"ETag": current["etag"]})

    watcher.site["/"] = page
    watcher.reader = Reader(BrowserSettings(executable="no-such-browser"))

    def status(regex=r"Left: (\d)"):
        return watcher.check(engine="http", values={"v": {"regex": regex}}).status

    assert [status(), status()] == ["first", "unchanged"]
    assert watcher.site.requests[-1].headers["If-None-Match"] == '"1"'
    current.update(etag='"2"', body="Gone")
    assert [status(), status()] == ["failed", "failed"]
    current.update(etag='"3"', body="Left: 4")
    assert [status(), status(), status(r"(Left)")] == ["changed", "unchanged", "first"]
    watcher.wait(watcher.reader.__aexit__())


@engines
def test_a_confined_monitor_reaches_only_what_is_allowed(watcher, engine):
    site, address_policy = watcher.site, AddressPolicy(("127.0.0.1",))
    site["/inner"] = text("Inner")
    assert watcher.value(text("Fine"), engine=engine, address_policy=address_policy) == "Fine"
    assert watcher.value(engine=engine, address_policy=AddressPolicy()).reason == "forbidden"
    by_name = site.url.replace("127.0.0.1", "localhost") + "/inner"
    assert watcher.value(url=by_name, engine=engine, address_policy=AddressPolicy()).reason == "forbidden"
    assert (
        watcher.value(redirect(f"{site.other_url}/inner"), engine=engine, address_policy=address_policy).reason
        == "forbidden"
    )
    assert site.hits("/inner") == 0


@pytest.mark.parametrize(
    "html",
    [
        "<iframe src=URL></iframe>",
        "<img src=URL>",
        "<script>fetch('URL')</script>",
        "<script>new WebSocket('URL')</script>",
    ],
)
def test_a_confined_page_cannot_reach_further(watcher, html):
    page = "<p>Outer</p>" + html.replace("URL", f"{watcher.site.other_url}/inner")
    assert watcher.value(page, address_policy=AddressPolicy(("127.0.0.1",))).reason == "forbidden"
    assert watcher.site.hits("/inner") == 0


@engines
@pytest.mark.parametrize("name", ["Cookie", "Referer", "User-Agent", "Origin", "Accept-Language"])
def test_headers_that_a_browser_sets_itself(watcher, engine, name):
    value = "http://a.example/" if name == "Referer" else "a=b" if name == "Cookie" else "a.example"
    watcher.site["/next"] = text("Fine")
    page = Page(status=302, headers={"Location": "/next", "Set-Cookie": "own=1"})
    assert watcher.value(page, engine=engine, headers={name: value}, timeout=5) == "Fine"
    assert [value in request.headers.get(name, "") for request in watcher.site.requests] == [True, True]


def test_the_files_secrets_are_not_masked_in_a_users_text_where_that_would_confirm_a_guess(watcher):
    watcher.config = replace(watcher.config, secrets=Secrets(from_environment=["hush-hush"]))
    watcher.site["/"] = text("hush-hush")
    monitors = [
        watcher.monitor("file", engine="http"),
        watcher.monitor("user", engine="http", address_policy=AddressPolicy(("127.0.0.1",))),
    ]
    assert [one.verdict.reading.values["text"] for one in watcher.check_all(monitors)] == ["***", "hush-hush"]


@pytest.mark.parametrize(
    "rest",
    [
        "/a%2Fb/%7e%41?sig=a%2Fb%3D%3a&x=a+b%20c",
        "/é b/100%?q=é b&p=%zz",
        "/a|b^[1]{x}`'?q={x}|^`[]'\\",
        "/a/../b/%2e%2E/c\\d//e",
    ],
)
def test_both_engines_send_an_address_and_a_redirect_alike(watcher, rest):
    site = watcher.site
    site["/"], sent = redirect(rest), set()
    for engine in ("browser", "http"):
        for url in (site.url + rest, site.url):
            site.requests.clear()
            watcher.read(url=url, engine=engine)
            sent |= {request.raw_path for request in site.requests if request.path not in ("/", "/favicon.ico")}
    assert len(sent) == 1, sent


class SocksProxy(GuardProxy):
    """Connects every name to loopback, so that a request for an unknown name shows that it came this way."""

    async def _connect(self, host, port):
        return await asyncio.open_connection("127.0.0.1", port)


@engines
def test_a_download_goes_through_a_socks_proxy_under_one_user_agent(watcher, engine):
    site, proxy = watcher.site, SocksProxy(AddressPolicy())
    site["/"] = Page(pdf("Behind"), "application/pdf")
    address, url = watcher.wait(proxy.start()), site.url.replace("127.0.0.1", "files.localhost")
    assert watcher.value(url=url, engine=engine, proxy=address) == "Behind"
    assert len({request.headers["User-Agent"] for request in site.requests}) == 1

    async def close():
        proxy.close()

    watcher.wait(close())
    assert watcher.value(url=url, engine=engine, proxy=address).reason == "network"


@pytest.mark.parametrize(("password", "expected"), [("p%40ss", "Proxied"), ("wrong", "http_status")])
def test_the_environments_proxy_gets_its_password_and_sites_do_not(watcher, monkeypatch, password, expected):
    async def proxy(request):
        if request.headers.get("Proxy-Authorization") != "Basic dXNlcjpwQHNz":
            return Page(status=407, headers={"Proxy-Authenticate": "Basic realm=proxy"})
        if request.path == "/private":
            return Page(status=401, headers={"WWW-Authenticate": "Basic realm=site"})
        return Page("Proxied<script>fetch('/private')</script>")

    site = watcher.site
    site["/"] = site["/private"] = proxy
    monkeypatch.setenv("http_proxy", site.url.replace("://", f"://user:{password}@"))
    monkeypatch.setenv("no_proxy", "")
    watcher.reader = Reader(BrowserSettings())
    try:
        for keys in ({}, CREDENTIALS | {"basic_auth": None}):
            outcome = watcher.value(url="http://shop.invalid/", **keys)
            assert getattr(outcome, "reason", outcome) == expected
    finally:
        watcher.wait(watcher.reader.__aexit__())
    assert not any("Authorization" in request.headers for request in site.requests)


def test_the_browser_asks_caches_for_fresh_answers_with_no_preflight(watcher):
    site = watcher.site
    site["/app.js"] = script(f"fetch('{site.other_url}/data').then(r => r.text()).then(t => document.body.append(t))")
    site["/data"] = text("Fresh", headers={"Access-Control-Allow-Origin": "*"})
    for _ in range(2):  # the second time, in a reused tab
        assert watcher.value("<script src=/app.js></script>") == "Fresh"
    asked = {(one.method, one.headers.get("Cache-Control")) for one in site.requests if one.path != "/favicon.ico"}
    assert asked == {("GET", "no-cache")}


def test_http_asks_caches_for_a_fresh_answer_in_a_way_that_allows_a_304(watcher):
    watcher.site["/"] = text("Same", headers={"ETag": '"1"'})
    watcher.check(engine="http")
    watcher.check(engine="http")
    watcher.read(engine="http", headers={"cache-control": "max-age=60"})
    asked = [(one.headers.getall("Cache-Control"), one.headers.get("If-None-Match")) for one in watcher.site.requests]
    assert asked == [(["no-cache"], None), (["max-age=0"], '"1"'), (["max-age=60"], None)]
