"""Dates and versions on the web pages, in the API and in metrics."""

from playwright.sync_api import expect

from tests.web.harness import ok
from tests.web.test_pages import sign_in

VALUES = {"slot": {"select": "p", "type": "date"}, "release": {"select": "b", "type": "version"}}


def test_a_date_is_charted_as_a_date_and_exported_as_unix_time(page, app):
    admin = app.user("admin")
    path = app.watch(admin, values=VALUES, timezone="Europe/Berlin")
    for slot, release in (("2031-04-02", "v2.9"), ("2031-03-20", "2.9"), ("2031-03-14T08:30Z", "2.10")):
        app.post(admin, path, slot=slot, release=release)
        app.clock.now += 3600
    assert ok(admin.get(path))["values"] == {"slot": "2031-03-14T09:30:00+01:00", "release": "2.10"}
    sign_in(page, app.url + path)
    expect(page.locator(".chart b")).to_have_text(["14 Mar 2031, 09:30"])
    expect(page.locator(".chart")).to_contain_text("latest 2 Apr 2031")
    [line] = [
        one
        for one in app.visitor().get("/metrics", headers=admin.headers).text.splitlines()
        if one.startswith("browserwatch_value{")
    ]
    assert 'value_name="slot"' in line and float(line.split()[-1]) == 1931243400


def test_choosing_before_in_the_editor_makes_the_value_a_date(page, app):
    app.site["/"] = "<p>Next slot: 14 March 2031</p>"
    app.user("admin")
    sign_in(page, f"{app.url}/new?url={app.site.url}")
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_label("When to alert").select_option("before")
    page.get_by_label("Compared with").fill("14d")
    expect(page.locator("#preview:not(.stale) textarea")).to_have_value("2031-03-14")
