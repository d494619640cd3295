"""Every check sees the page as a first-time visitor, though tabs are used again."""

import pytest

from tests.site import Page, redirect, script

TRACES = """<p id=p></p><script>(async () => {
  const found = {
    cookie: document.cookie, local: localStorage.x, session: sessionStorage.x, name: window.name, state: history.state,
    history: history.length > 2, reload: performance.getEntriesByType('navigation')[0].type == 'reload',
    referrer: document.referrer, databases: (await indexedDB.databases()).length, caches: (await caches.keys()).length,
    files: !(await (await navigator.storage.getDirectory()).keys().next()).done,
  };
  const leave = () => { document.cookie = 'x=1;max-age=999'; localStorage.x = sessionStorage.x = window.name = 'x' };
  leave(); history.pushState('x', ''); history.pushState('x', '');
  await caches.open('x'); await (await navigator.storage.getDirectory()).getFileHandle('x', {create: true});
  await new Promise(done => indexedDB.open('x').onsuccess = done);
  for (const moment of ['pagehide', 'unload', 'visibilitychange']) addEventListener(moment, leave);
  p.textContent = 'Found: ' + Object.keys(found).filter(name => found[name]);
})()</script>"""


@pytest.mark.parametrize("paths", [("/", "/", "/"), ("/a", "/b", "/a"), ("/a#1", "/a#2", "/a#2")])
def test_nothing_is_left_for_the_next_check(watcher, paths):
    for path in paths:
        watcher.site[path.partition("#")[0]] = TRACES
        assert watcher.value(spec={"select": "p"}, url=watcher.site.url + path) == "Found:"


def test_a_page_that_keeps_writing_is_stopped_before_the_next(watcher):
    busy = "const c = new MessageChannel(); onmessage = () => { localStorage.x = 1; postMessage(0) }; postMessage(0)"
    watcher.site["/busy"] = f"<p>Busy</p><script>{busy}</script>"
    watcher.site["/"] = "<script>document.write(localStorage.x ? 'Again' : 'Welcome')</script>"
    watcher.read(url=watcher.site.url + "/busy")
    assert watcher.value() == "Welcome"


def test_cookies_set_on_the_way_by_another_site_are_gone(watcher):
    site = watcher.site

    async def gate(request):
        return Page(
            status=302, headers={"Location": f"{site.url}/{request.cookies.get('x', 'new')}", "Set-Cookie": "x=old"}
        )

    site["/"], site["/gate"], site["/new"], site["/old"] = redirect(f"{site.other_url}/gate"), gate, "New", "Old"
    assert [watcher.value(), watcher.value()] == ["New", "New"]


def test_nothing_comes_from_a_cache(watcher):
    site, forever = watcher.site, {"Cache-Control": "max-age=99999, immutable"}
    page = "<link rel=stylesheet href=/s.css><p id=p></p><p class=a>a</p><p class=b>b</p><script src=/s.js></script>"
    for n, hidden in enumerate("aba"):
        site[f"/{n}"] = page
        site["/"] = Page(status=301, headers={"Location": f"/{n}", **forever})
        site["/s.js"] = script(f"p.textContent = '{n} ' + location.pathname", headers=forever)
        site["/s.css"] = Page(f".{hidden} {{ display: none }}", "text/css", headers=forever)
        assert watcher.value() == f"{n} /{n}\n{'b' if hidden == 'a' else 'a'}"


def test_a_late_answer_to_a_beacon_sets_no_cookie_for_the_next_check(watcher):
    watcher.site["/beacon"] = Page(delay=0.7, headers={"Set-Cookie": "x=1"})
    watcher.read("<p>First</p><script>navigator.sendBeacon('/beacon')</script>")
    assert (
        watcher.value("<p id=p></p><script>setTimeout(() => p.textContent = document.cookie || 'None', 900)</script>")
        == "None"
    )
