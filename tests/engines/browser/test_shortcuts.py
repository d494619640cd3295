# ruff: noqa: E501 (each test page stays in one piece)
"""A rendering may spare itself a wait, but never what the wait would have shown."""

import pytest

from tests.site import Page, text

TIMERS = {
    "a timer": "setTimeout(show, 3000)",
    "an interval that did nothing before": "setInterval(show, 4000)",
    "a timer that checks the date": "const at = Date.now(); setTimeout(() => Date.now() - at > 2900 && new Date() - at > 2900 && show(), 3000)",
    "a timer that checks the stopwatch": "const at = performance.now(); setTimeout(() => requestAnimationFrame(now => now - at > 2900 && performance.now() - at > 2900 && show()), 3000)",
    "a timer that cancels a later one": "const late = setTimeout(() => p.textContent = 'Gave up', 4000); setTimeout(() => { clearTimeout(late); show() }, 2000)",
    "a timer with arguments": "setTimeout(then => then(), 3000, show)",
}


def test_fast_forwarding_runs_each_timer_as_real_time_would(watcher, site):
    monitors = [watcher.monitor(name, url=f"{site.url}/{name}", render="always") for name in TIMERS]
    for shown, status in (("Closed", "first"), ("Closed", "unchanged"), ("Open", "changed")):
        for name, code in TIMERS.items():
            site[f"/{name}"] = f"<p id=p>Wait</p><script>const show = () => p.textContent = '{shown}'; {code}</script>"
        verdicts = [record.verdict for record in watcher.check_all(monitors)]
        assert [(one.status, one.reading.values["text"]) for one in verdicts] == [(status, shown)] * len(TIMERS)
        assert [one.reading.was_fast_forwarded for one in verdicts] == [status == "unchanged"] * len(TIMERS)


def test_a_page_that_asks_for_data_after_a_timer_is_read_in_real_time(watcher, site):
    site["/"] = (
        "<p id=p>Wait</p><script>setTimeout(() => fetch('/job').then(r => r.text()).then(t => p.textContent = t), 1500)</script>"
    )
    site["/job"] = [text("None"), text("None"), text("Found")]
    watcher.check()
    verdict = watcher.check()
    assert (verdict.reading.values, verdict.state.shortcuts.profile.fast_forward) == ({"text": "Found"}, False)


@pytest.mark.parametrize(
    "code",
    [
        "new Date().constructor === Date",
        "new Date(5) instanceof Date && +new Date(5) == 5",
        "class Day extends Date {}; new Day() instanceof Day",
        "Date.parse(Date()) > 0",
    ],
)
def test_the_pages_clock_behaves_as_the_browsers_own(watcher, code):
    assert watcher.value(f"<script>document.write(eval({code!r}))</script>") == "true"


def test_monitors_of_one_page_share_a_rendering_and_its_confirmation(watcher):
    monitors = [watcher.monitor(name, values={"v": f".{name}"}) for name in "abc"]
    watcher.site["/"] = "<p class=a>1<p class=b>2<p class=c>3"
    watcher.check_all(monitors)
    watcher.site["/"] = "<p class=a>1<p class=b>4<p class=c>5"
    assert [one.verdict.status for one in watcher.check_all(monitors)] == ["unchanged", "changed", "changed"]
    assert watcher.site.hits("/") == 3


def test_a_beacon_that_fails_hides_no_change(watcher):
    page = "<p>{}</p><script>fetch('/beacon', {{method: 'POST'}})</script>"
    watcher.site["/"], watcher.site["/beacon"] = page.format("Closed"), Page(b"", status=204)
    watcher.check()
    watcher.site["/"], watcher.site["/beacon"] = page.format("Open"), Page(status=503)
    assert watcher.check().status == "changed"
