"""Explanations, noise and accepting a page, in the API and on the pages."""

import asyncio
from typing import get_args

import pytest
from playwright.sync_api import expect

from browserwatch.model.errors import Reason
from browserwatch.web.formatting import FAILURE_TITLES
from tests.site import Page, redirect
from tests.troubled_pages import HOME, PRODUCT, SLOTS, NoisyShop, api, booking
from tests.web.harness import PRICE, ok, refused
from tests.web.test_pages import MARKUP, press, sign_in


def watch_product(app, client, name="page"):
    app.site["/"], app.site["/espresso"] = HOME, PRODUCT
    path = app.watch(client, name, url=f"{app.site.url}/espresso", values=PRICE)
    app.check(client, path)
    return path


def run_due_checks(app):
    async def run():
        await asyncio.gather(*app.service.scheduler.start_due(app.clock()))

    app.wait(run())


def test_every_reason_has_a_title():
    assert FAILURE_TITLES.keys() == set(get_args(Reason))


def test_a_broken_page_is_explained_as_text_and_accepted_from_its_page(app, page):
    booking(app.site)
    admin = app.user("admin")
    path = app.watch(admin, values=SLOTS)
    assert "not been checked" in refused(admin.get(f"{path}/explanation"), 404)
    app.site["/api/slots"] = api('{"slots": [9, 10]}')
    app.check(admin, path)
    app.site["/api/slots"] = api(f'{{"error": "{MARKUP}"}}', 500)
    assert app.check(admin, path)["can_accept"]
    failure = ok(admin.get(f"{path}/snapshots"))["items"][0]["id"]
    explanation = ok(admin.get(f"{path}/explanation"))
    assert explanation == ok(admin.get(f"{path}/snapshots/{failure}/explanation"))
    assert explanation["unsound"][0]["request"] == f"GET {app.site.other_url}/api/slots"

    sign_in(page, app.url)
    for address in (f"{path}/snapshots/{failure}", path):
        page.goto(app.url + address)
        expect(page.locator(".evidence")).to_contain_text(MARKUP)
        expect(page.locator("#accept")).to_be_visible()
        assert page.locator("#injected").count() == 0
    page.get_by_text("Why the latest check failed").click()
    press(page, "Accept the page")
    expect(page.locator("#confirm")).to_contain_text("becomes this monitor's baseline")
    with page.expect_response("**/accept"):
        page.locator("#confirm [value=yes]").click()
    run_due_checks(app)
    expect(page.locator("#explanation")).to_contain_text("differed from the baseline")
    assert page.locator(".evidence").is_visible() and page.locator("#accept").count() == 0
    assert ok(admin.get(path))["values"] == {"slots": 0}


@pytest.mark.parametrize("answer", [PRODUCT, Page(status=503), PRODUCT.replace("price", "cost"), redirect("/closed")])
def test_only_a_page_that_accepting_would_mend_can_be_accepted(app, answer):
    admin = app.user("admin")
    path = watch_product(app, admin)
    app.site["/espresso"], app.site["/closed"] = answer, "<center>We are closed</center>"
    assert not app.check(admin, path)["can_accept"]
    assert "replaced or broken page" in refused(admin.post(f"{path}/accept"), 409)
    assert 'id="accept"' not in app.signed_in("admin").get(path).text


def test_accepting_is_for_one_monitor_and_counts_towards_the_users_limit(app):
    app.configure(server={"allow_hosts": ["127.0.0.1"], "limits": {"per_minute": 7}})
    user = app.user("first")
    paths = [watch_product(app, user, name) for name in "ab"]
    app.site["/espresso"] = redirect("/")
    assert [app.check(user, path)["error"]["reason"] for path in paths] == ["replaced"] * 2
    ok(user.post(f"{paths[0]}/accept"), 202)
    refused(user.post(f"{paths[1]}/accept"), 429)
    app.service.scheduler.check_now("first/b")
    run_due_checks(app)
    shown = [ok(user.get(path)) for path in paths]
    assert [(one["values"]["price"], one["can_accept"]) for one in shown] == [(9.99, False), (389, True)]


def test_noise_is_shown_with_the_reading_and_told_from_the_change(app):
    shop, admin = NoisyShop(app.site), app.user("admin")
    path = app.watch(admin)
    app.check(admin, path)
    shop.price = 349
    app.check(admin, path)
    snapshot = ok(admin.get(f"{path}/snapshots"))["items"][0]
    [change] = ok(admin.get(f"{path}/diff"))["changes"]
    assert [text for line in change["lines"] for text, changed in line["parts"] if changed] == ["389", "349"]
    assert "349" in change["summary"] and "7001" not in change["summary"]

    visitor, noise = app.signed_in("admin"), snapshot["left_out"]["text"][0]
    for address in (path, f"{path}/snapshots/{snapshot['id']}", f"{path}/diff"):
        assert f'<bdi class="noise">{noise}</bdi>' in visitor.get(address).text
    assert 'title="Left out as noise">7001</span>' in visitor.get(f"{path}/diff").text
