# ruff: noqa: E501 (each test page stays in one piece)
"""What is sent, and to whom."""

import ssl
from dataclasses import replace

import pytest
import trustme

from browserwatch.engines.reader import Reader
from browserwatch.model.address_policy import AddressPolicy
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.model.secrets import Secrets
from tests.site import Page, Site, redirect, text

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
