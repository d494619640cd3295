"""Setting up, signing in, passwords, tokens and users."""

import pytest

from browserwatch.accounts.auth import SESSION_SECONDS
from tests.web.harness import PASSWORD, csrf_in, ok, refused


def test_the_setup_link_works_once_and_a_restart_replaces_it(app):
    stale, link = (f"/setup/{app.wait(app.actions.accounts.create_setup_link())}" for _ in range(2))
    assert app.try_signing_in("admin", path=stale)[1].status_code == 404
    assert "10 to 200 characters" in app.try_signing_in("admin", "short", path=link)[1].text
    browser, _ = app.try_signing_in("admin", path=link)
    assert ok(browser.get("/api/v1/me"))["admin"] is True
    assert app.try_signing_in("second", path=link)[1].status_code == 404
    assert app.wait(app.actions.accounts.create_setup_link()) is None


def test_a_session_is_hidden_from_scripts_and_ends_by_signing_out_or_with_time(app):
    app.user("first")
    browser, answer = app.try_signing_in("First")
    assert "HttpOnly" in answer.headers["set-cookie"] and "SameSite=lax" in answer.headers["set-cookie"]
    copy, lasting = app.visitor(cookies=dict(browser.cookies)), app.signed_in("first")
    ok(copy.get("/api/v1/me"))
    browser.post("/sign-out", data={"csrf": csrf_in(browser.get("/").text)})
    refused(copy.get("/api/v1/me"), 401)
    ok(lasting.get("/api/v1/me"))
    app.clock.now += SESSION_SECONDS + 1
    refused(lasting.get("/api/v1/me"), 401)


def test_signing_in_leads_only_to_our_own_pages(app):
    app.user("first")
    for asked, led_to in {
        "/account": "/account",
        "//example.com": "/",
        "/\\example.com": "/",
        "https://x.example": "/",
    }.items():
        assert app.try_signing_in("first", path=f"/sign-in?next={asked}")[1].headers["location"] == led_to


@pytest.mark.parametrize("name", ["first", "unknown"])
def test_wrong_passwords_are_limited_whether_or_not_the_name_exists(app, name):
    app.user("first")
    assert [app.try_signing_in(name, "wrong")[1].status_code for _ in range(5)] == [401] * 5
    _, answer = app.try_signing_in(name)
    assert (answer.status_code, answer.headers["retry-after"]) == (429, "600")
    app.clock.now += 600
    assert app.try_signing_in(name)[1].status_code == (303 if name == "first" else 401)


def test_no_password_token_or_session_is_stored_as_it_is(app):
    secrets = [PASSWORD, app.user("first").token, app.signed_in("first").cookies["browserwatch_session"]]
    app.stop()
    stored = b"".join(file.read_bytes() for file in app.database.location.parent.iterdir())
    app.start()
    assert b"$argon2id$" in stored and not any(secret.encode() in stored for secret in secrets)


def test_changing_a_password_ends_the_other_sessions(app):
    app.user("first")
    here, there = app.signed_in("first"), app.signed_in("first")
    here.headers["X-CSRF-Token"] = csrf_in(here.get("/").text)
    refused(here.put("/api/v1/me/password", json={"current": "wrong", "new": "another password"}), 403)
    ok(here.put("/api/v1/me/password", json={"current": PASSWORD, "new": "another password"}))
    ok(here.get("/api/v1/me"))
    refused(there.get("/api/v1/me"), 401)
    assert app.try_signing_in("first", "another password")[1].status_code == 303


def test_a_token_is_shown_once_and_can_be_revoked(app):
    first = app.user("first")
    issued = ok(first.post("/me/tokens", json={"name": "scripts"}))
    ok(app.api(issued["token"]).get("/me"))
    listed = first.get("/me/tokens")
    assert issued["token"] not in listed.text and listed.json()["items"][1]["used_at"]
    ok(first.delete(f"/me/tokens/{issued['id']}"))
    refused(app.api(issued["token"]).get("/me"), 401)


def test_an_administrator_adds_resets_and_deletes_users_but_not_the_last_administrator(app):
    admin, first = app.user("admin"), app.user("first")
    for name, status in {"first": 409, "file": 422, "a/b": 422}.items():
        refused(admin.post("/users", json={"name": name, "password": PASSWORD}), status)
    ok(admin.patch("/users/first", json={"password": "another password"}))
    refused(first.get("/me"), 401)
    assert "only administrator" in refused(admin.delete("/users/admin"), 409)
    refused(admin.patch("/users/admin", json={"admin": False}), 409)
    ok(admin.delete("/users/first"))
    assert [one["name"] for one in ok(admin.get("/users"))["items"]] == ["admin"]
