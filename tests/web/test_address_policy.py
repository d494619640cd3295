"""What an ordinary user's monitors and receivers may reach. Each server here is the test's own, on loopback."""

import pytest

from tests.receivers import Answer, HookServer
from tests.site import redirect
from tests.web.harness import ok


@pytest.fixture
def first(app):
    """May reach the site at `url`, which stands for a public one, and not at `other_url`."""
    app.configure(server={"allow_hosts": ["127.0.0.1"]})
    app.site["/inner"] = "<p>Inside</p>"
    app.site["/moved"] = redirect(app.site.other_url + "/inner")
    app.site["/framing"] = f"<p>Outside</p><iframe src='{app.site.other_url}/inner'></iframe>"
    return app.user("first")


@pytest.mark.parametrize(
    "way, engine",
    [("direct", "browser"), ("direct", "http"), ("redirect", "browser"), ("redirect", "http"), ("frame", "browser")],
)
def test_a_users_monitor_and_draft_are_forbidden_a_private_address(app, first, way, engine):
    settings = {
        "direct": {"url": app.site.other_url + "/inner"},
        "redirect": {"url": app.site.url + "/moved"},
        "frame": {"url": app.site.url + "/framing", "values": {"text": {"frame": "iframe"}}},
    }[way] | {"engine": engine}
    assert app.check(first, app.watch(first, **settings))["error"]["reason"] == "forbidden"
    kind = "picture" if engine == "browser" else "preview"
    assert ok(first.post(f"/drafts/{kind}", json={"settings": settings}))["error"]["reason"] == "forbidden"
    assert app.site.hits("/inner") == 0
    admin = app.user("admin")
    assert "Inside" in app.check(admin, app.watch(admin, **settings))["values"]["text"]


def test_the_address_policy_follows_the_owners_role_and_the_file(app, first):
    admin, path = app.user("admin"), app.watch(first, url=app.site.other_url + "/inner", engine="http")
    ok(admin.patch(path, json={"settings": {"title": "Edited by an administrator"}}))
    assert app.check(admin, path)["status"] == "failing"
    for is_admin in (True, False):
        ok(admin.patch("/users/first", json={"admin": is_admin}))
        assert (app.check(first, path)["error"] is None) == is_admin
    app.configure(server={"allow_hosts": ["127.0.0.2"]})
    assert app.check(first, path)["error"] is None


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_a_users_receivers_are_forbidden_a_private_address(app, host):
    first = app.user("first")
    with HookServer() as hook:
        url = hook.url.replace("127.0.0.1", host)
        kinds = {
            "webhook": {"webhook": {"url": url}},
            "slack": {"slack": {"webhook_url": url}},
            "bot": {"slack": {"token": "xoxb-1", "channel": "#prices", "api_url": url}},
        }
        for name, settings in kinds.items():
            ok(first.post("/receivers", json={"name": name, "settings": settings}))
            result = ok(first.post(f"/receivers/first/{name}/test"))
            assert not result["sent"] and (result["answer"].startswith("forbidden") or host.isdecimal())
        path = app.watch(first)
        for text in ("before", "after"):
            app.post(first, path, text=text)
        app.deliver()
        assert hook.received == []
    assert all(one["status"]["last_error"] for one in ok(first.get("/receivers"))["items"])


def test_a_users_webhook_follows_no_redirect_and_uses_no_proxy(app, first, monkeypatch):
    with HookServer(Answer(307, headers={"Location": app.site.other_url + "/inner"})) as hook, HookServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "")
        for name, url in {"moved": hook.url, "private": app.site.other_url + "/inner"}.items():
            ok(first.post("/receivers", json={"name": name, "settings": {"webhook": {"url": url}}}))
            assert not ok(first.post(f"/receivers/first/{name}/test"))["sent"]
    assert (len(hook.received), proxy.received, app.site.hits("/inner")) == (1, [], 0)


def test_apprise_stops_when_its_owner_is_no_longer_an_administrator(app, first):
    admin = app.user("admin")
    ok(admin.patch("/users/first", json={"admin": True}))
    with HookServer() as hook:
        ok(first.post("/receivers", json={"name": "own", "settings": {"apprise": hook.url.replace("http", "json")}}))
        ok(admin.patch("/users/first", json={"admin": False}))
        assert ok(first.post("/receivers/first/own/test"))["answer"].startswith("forbidden")
        assert hook.received == []
