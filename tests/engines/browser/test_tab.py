"""A tab has the monitor's time zone and language, and runs service workers."""

from browserwatch.model.address_policy import AddressPolicy
from tests.site import Page, Site, script, text

# The worker fetches what the page tells it to.
WORKER = script(
    "onmessage = e => fetch(e.data, {mode: 'no-cors', credentials: 'include'})"
    ".finally(() => e.source.postMessage('Done'))"
)
PAGE = """<p id=p></p><script>(async () => {{
  const workers = navigator.serviceWorker, before = (await workers.getRegistrations()).length;
  workers.onmessage = e => p.textContent = `${{e.data}} after ${{before}}`;
  workers.register('/sw.js'); (await workers.ready).active.postMessage('{}');
}})()</script>"""


def test_the_browser_is_in_the_monitors_time_zone(watcher):
    watcher.site["/"] = "<script>document.write(new Date(0).getHours())</script>"
    assert [watcher.value(timezone=zone) for zone in ("UTC", "Asia/Tokyo", "UTC")] == ["0", "9", "0"]


def test_a_language_is_always_asked_for(watcher):
    for locale, language in ((None, "en-US"), ("de-DE", "de-DE")):
        watcher.read("<p>a</p>", locale=locale)
        page_requests = [request for request in watcher.site.requests if request.path == "/"]
        assert page_requests[-1].headers["Accept-Language"].startswith(language)


def test_a_service_worker_runs_and_is_gone_by_the_next_check(watcher):
    watcher.site["/sw.js"], watcher.site["/data"] = WORKER, text("ok")
    assert [watcher.value(PAGE.format("/data"), {"select": "p"}) for _ in range(2)] == ["Done after 0"] * 2


def test_a_service_worker_takes_no_credentials_to_another_origin(watcher):
    site = watcher.site

    async def guarded_worker(request):
        return WORKER if request.headers.get("X-Key") == "secret" else Page(status=403)

    with Site() as other_port:
        site["/sw.js"], site["/away"] = guarded_worker, Page(status=302, headers={"Location": f"{other_port.url}/"})
        read = watcher.value(PAGE.format("/away"), {"select": "p"}, headers={"X-Key": "secret"}, cookies={"id": "1"})
        [request] = other_port.requests
    assert (read, request.headers.get("X-Key"), request.headers.get("Cookie")) == ("Done after 0", None, None)


def test_a_service_worker_keeps_to_a_users_address_limits(watcher):
    site = watcher.site
    site["/sw.js"], site["/private"] = WORKER, text("ok")
    page, policy = PAGE.format(f"{site.other_url}/private"), AddressPolicy(("127.0.0.1",))
    assert watcher.value(page, {"select": "p"}, address_policy=policy).reason == "forbidden"
    assert site.hits("/private") == 0
