"""A monitor's own `method`, `body` and `form`."""

import json
from datetime import UTC, datetime
from hashlib import sha512

import pytest

from browserwatch.config.credentials import masked
from browserwatch.config.load import load_text
from browserwatch.config.serializing import as_yaml, monitor_settings, yaml_to_paste
from browserwatch.config.submitted import from_yaml
from browserwatch.config.variables import Variables
from browserwatch.model.declared_secrets import secrets_sent_by
from browserwatch.model.monitor import Monitor
from browserwatch.model.secrets import Secrets
from tests.site import Page, text

engines = pytest.mark.parametrize("engine", ["browser", "http"])


async def echo(request):
    return text(f"{request.method} {request.headers.get('Content-Type', '-')} {await request.text()}")


def moved(status, to):
    return Page(status=status, headers={"Location": to})


@engines
def test_what_is_sent(watcher, engine):
    for keys, expected in (
        ({"body": {"n": 12, "q": "é"}}, 'POST application/json {"n":12,"q":"é"}'),
        ({"form": {"a": ["1", "2"], "q": "b &"}}, "POST application/x-www-form-urlencoded a=1&a=2&q=b+%26"),
        ({"method": "put", "body": "hello", "headers": {"Content-Type": "text/x-own"}}, "PUT text/x-own hello"),
        ({"body": "<a/>", "basic_auth": "a:b"}, "POST text/xml; charset=utf-8 <a/>"),
    ):
        assert watcher.value(echo, engine=engine, **keys) == expected
    assert [one.method for one in watcher.site.requests if one.path == "/"] == ["POST", "POST", "PUT", "POST"]
    assert watcher.site.requests[-1].headers["Authorization"]


@engines
@pytest.mark.parametrize("keys", [{}, {"headers": {"X-Key": "1"}}])
def test_redirects_are_followed_as_browsers_do_but_no_body_leaves_its_origin(watcher, site, engine, keys):
    site["/next"], keys = echo, {"engine": engine, "body": [1], **keys}
    assert watcher.value(moved(307, "/next"), **keys) == "POST application/json [1]"
    assert watcher.value(moved(302, "/next"), **keys) == "GET -"
    assert watcher.value(moved(303, f"{site.other_url}/next"), **keys) == "GET -"
    before = site.hits("/next")
    assert site.other_url in watcher.value(moved(308, f"{site.other_url}/next"), **keys).message
    assert site.hits("/next") == before


@engines
def test_dates_are_filled_in_and_a_new_day_keeps_the_baseline(watcher, site, engine):
    site["/"] = echo
    for name, keys in (("a", {"body": {"from": ["{{ today }}"]}}), ("b", {"form": {"from": "{{ today }}"}})):
        for status in ("first", "changed"):
            watcher.clock.now += 86400
            verdict = watcher.check(name=name, engine=engine, **keys)
            assert verdict.status == status
            assert f"{datetime.fromtimestamp(watcher.clock.now, UTC):%Y-%m-%d}" in verdict.reading.values["text"]


def test_a_posted_page_runs_and_is_recorded_as_it_was_sent(watcher, site):
    site["/"], site["/api"] = (
        "<p id=v></p><script>fetch('api').then(r => r.text()).then(t => v.append(t))</script>",
        echo,
    )
    reading = watcher.read(form={"q": "tea"}, values={"v": "p"})
    assert reading.values == {"v": "GET -"}
    page, data = reading.recording.inputs
    assert (page.method, page.request_body, data.method) == ("POST", "q=tea", "GET")
    assert page.request_headers["content-type"] == "application/x-www-form-urlencoded"


def test_a_posted_page_is_asked_for_in_the_same_way_when_it_is_not_rendered(watcher, site):
    stock = {"tea": 3}

    async def search(request):
        return f"<p>{stock[(await request.post())['q']]} left</p>"

    site["/"], keys = search, {"form": {"q": "tea"}, "values": {"v": "p"}}
    verdicts = [watcher.check(**keys) for _ in range(6)]
    assert [one.status for one in verdicts] == ["first", *["unchanged"] * 5]
    assert not all(one.rendered for one in verdicts)
    stock["tea"] = 2
    assert watcher.check(**keys).status == "changed"


def test_a_file_that_answers_a_post_is_asked_for_in_the_same_way(watcher, site):
    async def export(request):
        return Page(request.method.encode() + await request.read(), "application/zip")

    site["/file"] = export
    assert watcher.value(export, form={"a": "b"}) == sha512(b"POSTa=b").hexdigest()
    assert watcher.value(moved(303, "/file"), form={"a": "b"}) == sha512(b"GET").hexdigest()


def test_a_body_keeps_its_types_through_files_and_the_editor():
    body = '{n: 12, s: "12", zip: 01234, on: true, word: "true", none: null, body: [1.5, no], v: "${V}"}'
    written = f"monitors:\n  body:\n    url: http://a.example/\n    title: 7\n    body: {body}"
    monitor = load_text(written, variables={"V": "5"}).monitors["body"]
    expected = {
        "n": 12,
        "s": "12",
        "zip": "01234",
        "on": True,
        "word": "true",
        "none": None,
        "body": [1.5, "no"],
        "v": "5",
    }
    assert json.loads(monitor.submission.body) == expected
    settings = monitor_settings(monitor, "UTC")
    assert from_yaml(as_yaml(settings))["body"] == expected
    assert load_text(yaml_to_paste("m", settings), variables={}).monitors["m"].body == expected


@pytest.mark.parametrize(
    "keys",
    [
        {"body": {"user": {"name": "a", "password": "73915527"}}},
        {"body": {"pin": 73915527}},
        {"body": '{"token": "73915527"}'},
        {"body": "q=tea&api_key=73915527"},
        {"body": "<Password>73915527</Password>"},
        {"form": {"q": "tea", "password": "73915527"}},
    ],
)
def test_secrets_are_known_by_their_names(keys):
    secrets = set(secrets_sent_by(Monitor(name="m", url="http://a.example/", **keys))) - {""}
    assert secrets == {"73915527"}
    assert "73915527" not in json.dumps(masked(keys, Secrets(secrets)))
    assert "73915527" not in json.dumps(Variables({}).hide("monitors", "m", keys))


@pytest.mark.parametrize("keys", [{"method": "GET", "body": "a"}, {"body": "a", "form": {}}, {"body": 5}])
def test_what_cannot_be_sent_is_refused(keys):
    with pytest.raises(ValueError, match="`body`"):
        Monitor(name="m", url="http://a.example/", **keys)
