"""Pausing on the web, and the links by which alerts offer to pause and to accept."""

from playwright.sync_api import expect

from tests.site import redirect
from tests.troubled_pages import HOME, PRODUCT
from tests.web.harness import ok
from tests.web.test_pages import press, sign_in


def confirm(page, name):
    page.get_by_role("dialog").get_by_role("button", name=name).dblclick()


def test_a_link_to_pause_asks_first_and_a_double_click_never_resumes(page, app):
    app.configure({"a:b": {"url": app.site.url}}, timezone="Asia/Tokyo")
    admin, path, calls = app.user("admin"), "/monitors/file/a%3Ab", []
    page.on("request", lambda request: "/api/" in request.url and calls.append(request.url.rpartition("/")[2]))
    sign_in(page, f"{app.url}{path}?action=pause")
    expect(page.get_by_role("heading", name="Pause a:b?")).to_be_visible()
    assert (page.url, calls) == (app.url + path, [])
    press(page, "Cancel")
    page.locator("#pausing").dblclick()
    page.get_by_label("Until a time").check()
    page.get_by_label("Date and time").fill("2020-01-01T09:00")
    confirm(page, "Pause")
    expect(page.get_by_role("alert")).to_contain_text("has passed")
    page.get_by_label("Date and time").fill("2031-01-01T09:00")
    confirm(page, "Pause")
    expect(page.locator("#pause")).to_contain_text("Paused until 1 Jan 2031, 09:00:00 JST")
    page.locator("#pausing").dispatch_event("click", {"detail": 2})
    page.goto(f"{app.url}{path}?action=pause")
    expect(page.get_by_role("status")).to_have_text("This monitor is paused.")
    assert (calls, ok(admin.get(path))["status"]) == (["pause", "pause"], "paused")
    press(page, "Resume")
    expect(page.locator("#pause")).to_be_hidden()


def test_a_link_to_accept_asks_first_and_says_when_there_is_nothing_to_accept(page, app):
    admin, calls = app.user("admin"), []
    page.on("request", lambda request: "/accept" in request.url and calls.append(request.url))
    app.site["/"], app.site["/home"] = PRODUCT, HOME
    path = app.watch(admin)
    app.check(admin, path)
    sign_in(page, f"{app.url}{path}?action=accept")
    expect(page.get_by_role("status")).to_contain_text("nothing to accept")
    app.site["/"] = redirect("/home")
    assert app.check(admin, path)["can_accept"]
    page.goto(f"{app.url}{path}?action=accept")
    expect(page.get_by_role("heading", name="Accept this page as it is?")).to_be_visible()
    assert calls == []
    confirm(page, "Accept the page")
    expect(page.get_by_role("status")).to_contain_text("to accept it")
    assert len(calls) == 1
