"""Tests, along the whole path of a check, that a secret which a page repeats is stored and sent nowhere."""

import json
from base64 import b64encode
from dataclasses import replace
from urllib.parse import quote

import pytest

from browserwatch.config.load import load_text
from browserwatch.config.settings import Config, Settings
from browserwatch.model.secrets import Secrets
from tests.site import Page, redirect, text

SECRET = "hush/Hush-1234"


def check(watcher, config):
    watcher.config = config
    return watcher.check_all(list(config.monitors.values()))[0]


@pytest.mark.parametrize(
    "keys",
    [
        {"headers": {"Authorization": f"Bearer {SECRET}"}},
        {"headers": {"Authorization": "${WHOLE_HEADER}"}},
        {"headers": {"Cookie": f"lang=en; id={SECRET}"}},
        {"cookies": {"id": SECRET}},
        {"basic_auth": f"ann:{SECRET}"},
        {"url": "${WHOLE_URL}"},
        {"url": "${SITE}/?api_key=" + quote(SECRET, safe="")},
    ],
    ids=str,
)
def test_no_form_of_a_secret_reaches_a_value_an_address_or_an_alert(watcher, keys):
    site = watcher.site
    variables = {"SITE": site.url, "WHOLE_HEADER": f"Bearer {SECRET}", "WHOLE_URL": f"{site.url}/?u={quote(SECRET)}"}
    monitor = {"url": site.url, "engine": "http", "fail_after": 1} | keys
    config = load_text(json.dumps({"monitors": {"page": monitor}}), variables=variables)
    encoded = b64encode(f"ann:{SECRET}".encode()).decode()
    site["/"] = redirect("/echo?next=" + quote(f"/?u={quote(SECRET, safe='')}", safe=""))
    records = []
    for count in (1, 2):
        site["/echo"] = text(f"{count} {SECRET} {json.dumps(SECRET).replace('/', chr(92) + '/')} {encoded}")
        records.append(check(watcher, config))
    site["/echo"] = Page(f"<title>No key {SECRET.replace('/', '&#x2F;')}</title>", status=500)
    records.append(check(watcher, config))
    assert [record.verdict.status for record in records] == ["first", "changed", "failed"]
    assert "Hush" not in repr(records) and encoded[8:] not in repr(records)


def test_preferences_and_the_name_that_a_login_types_stay_readable():
    steps = [{"fill": {"select": "#email", "text": "ann@example.com"}}, {"fill": {"select": "#p", "text": SECRET}}]
    login = {"url": "http://a.example/", "steps": steps, "signed_in": "b"}
    monitor = {"url": "http://a.example/", "login": "shop", "cookies": {"tz": "Europe/Berlin", "sid": "open-sesame"}}
    config = load_text(json.dumps({"logins": {"shop": login}, "monitors": {"page": monitor}}))
    mask = config.secrets_for(config.monitors["page"]).mask_page_text
    assert mask(f"ann@example.com Europe/Berlin {SECRET} open-sesame") == "ann@example.com Europe/Berlin *** ***"


def test_a_baseline_that_holds_a_newly_masked_secret_raises_no_alert(watcher):
    values = {"text": {}, "keys": {"rows": "tr", "key": "th", "select": "td", "type": "number", "alert": {"below": 5}}}
    unmasked = Config(Settings(), {"page": watcher.monitor(values=values)})
    masked = replace(unmasked, secrets=Secrets([], [SECRET]))
    watcher.site["/"] = page = f"<table><tr><th>{quote(SECRET, safe='')}<td>3</table>"
    assert "Hush" in check(watcher, unmasked).verdict.reading.values["text"]
    verdict = check(watcher, masked).verdict
    assert (verdict.status, verdict.alerts) == ("unchanged", ())
    watcher.site["/"] = page + "<p>News</p>"
    [alert] = check(watcher, masked).verdict.alerts
    assert (alert.old, alert.new) == ("*** 3", "*** 3\nNews")


def test_a_traceback_in_the_log_holds_no_secret_of_the_monitor(watcher, monkeypatch, caplog):
    async def crash(monitors, *_):
        raise RuntimeError(monitors[0].cookies)

    monkeypatch.setattr(watcher.reader, "read", crash)
    assert watcher.check(cookies={"sid": SECRET}).status == "failed"
    assert "RuntimeError: {'sid': '***'}" in caplog.text and "Hush" not in caplog.text
