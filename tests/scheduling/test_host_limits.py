"""Servers that ask for fewer requests."""

import pytest

from tests.programs import eventually
from tests.service.scrapes import figure
from tests.site import Page, text


def refusal(seconds):
    return Page("Slow down", status=429, headers={"Retry-After": str(seconds)})


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_a_long_backoff_spares_that_server_alone_and_its_monitors_say_why(watcher, site, engine):
    site["/busy"], site["/"] = refusal(3000), text("fine")
    watcher.configure(browser={"per_host": 1})
    urls = f"{site.url}/busy", site.url, site.other_url
    records = watcher.check_all([watcher.monitor(f"m{at}", url=url, engine=engine) for at, url in enumerate(urls)])
    assert [record.verdict.status for record in records] == ["failed", "failed", "first"]
    assert "asked for fewer requests" in records[1].verdict.state.failure.message
    assert site.hits("/") == 1


def test_a_short_backoff_is_waited_out_while_other_servers_go_on(watcher, site):
    site["/busy"], site["/held"], site["/free"] = refusal(2), text("fine"), text("fine")
    watcher.configure(browser={"per_host": 1})
    urls = [f"{site.url}/busy", f"{site.url}/held", *(f"{site.other_url}/free?{number}" for number in range(3))]
    records = watcher.check_all([watcher.monitor(f"m{at}", url=url, engine="http") for at, url in enumerate(urls)])
    assert [record.verdict.status for record in records] == ["failed", *["first"] * 4]
    assert site.requests[-1].path == "/held"


def test_a_refused_data_request_starts_a_backoff_too(watcher, site):
    site["/"] = "<p></p><script>fetch('/api').then(r => r.text()).then(t => document.body.textContent = t)</script>"
    site["/api"] = [text("5"), refusal(40)]
    assert [watcher.check().status, watcher.check().state.retry_after] == ["first", 40]


def test_the_service_keeps_a_backoff_across_a_restart(site, project):
    site["/"] = refusal(3000)
    project.write({"a": {"url": site.url, "engine": "http", "every": "1s"}})
    with project.service() as service:
        eventually(lambda: figure(service, "checks_total") >= 2)
    with project.service() as service:
        before = figure(service, "checks_total")
        eventually(lambda: figure(service, "checks_total") > before)
        assert figure(service, "hosts_held") == 1
    assert site.hits("/") == 1
    assert "asked for fewer requests, so it gets none for 50m" in project.log
