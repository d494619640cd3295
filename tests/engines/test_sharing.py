"""Monitors of one page share its loading, but none fails or waits because of another's work."""

import pytest

from browserwatch.checks.checker import Checker, groups
from tests.site import Page, text

SLOW_REGEX, BAIT = "(a|aa)+b", "a" * 60 + "c b"
SLOW_XPATH = "//i[count(//i[count(//i[count(//i) > 0]) > 0]) < 0]"


def check_together(watcher, slow, page, **keys):
    """Checks the slow monitor with an ordinary one. Returns its failure, once it is sure that the other was spared."""
    watcher.site["/"] = page
    plain = {"values": {"v": {"regex": r"Left: (\d)"}}}
    group = [watcher.monitor("slow", **slow, **keys), watcher.monitor("plain", **plain, **keys)]
    assert groups(group) == [group]
    stored = []
    checker = Checker(
        watcher.config,
        watcher.database,
        watcher.reader,
        on_stored=lambda record: stored.append((record, watcher.site.hits("/"))),
    )
    watcher.wait(checker.check(group))
    (first, loads), (second, all_loads) = stored
    assert (first.monitor, first.verdict.reading.values, first.verdict.status) == ("plain", {"v": "5"}, "first")
    assert loads < all_loads, "the ordinary verdict is stored before the slow monitor gets its own load"
    assert groups(group) == [group[:1], group[1:]]
    return second.verdict.state.failure or second.verdict.reading.values


@pytest.mark.parametrize("engine", ["browser", "http"])
@pytest.mark.parametrize("spec", [{"regex": SLOW_REGEX}, {"alert": {"matches": SLOW_REGEX}}], ids=["value", "alert"])
def test_a_slow_regex(watcher, engine, spec):
    page = f"<p>Left: 5 {BAIT}" if engine == "browser" else text(f"Left: 5 {BAIT}")
    assert "The regex" in check_together(watcher, {"values": {"v": spec}}, page, engine=engine).message


@pytest.mark.parametrize("kind", [None, "application/xml"])
def test_a_slow_selector(watcher, kind):
    page = Page("<p>Left: 5 " + "<i>x</i>" * 500 + "</p>", kind)
    assert check_together(watcher, {"values": {"v": SLOW_XPATH}}, page, timeout=4).reason in ("timeout", "too_large")


def test_a_missing_value(watcher):
    assert check_together(watcher, {"values": {"v": "#gone"}}, "<p>Left: 5").reason == "not_found"


def test_a_late_value_is_still_read(watcher):
    page = "<p>Left: 5<script>setTimeout(() => document.body.innerHTML += '<b>Late</b>', 6000)</script>"
    assert check_together(watcher, {"values": {"v": "b"}}, page) == {"v": "Late"}


@pytest.mark.parametrize("engine", ["browser", "http"])
def test_ordinary_monitors_share_one_load(watcher, engine):
    watcher.site["/"] = "<p>1 2 3"
    monitors = [watcher.monitor(f"m{n}", engine=engine, values={"v": {"regex": f"{n} "}}) for n in (1, 2)]
    assert [one.verdict.reading.values for one in watcher.check_all(monitors)] == [{"v": "1"}, {"v": "2"}]
    assert watcher.site.hits("/") == 1


def test_a_page_that_freezes_is_no_monitors_fault(watcher):
    watcher.site["/"] = "<p>Busy<script>for (;;);</script>"
    monitors = [watcher.monitor(name, timeout=3) for name in "ab"]
    assert [one.verdict.state.failure.reason for one in watcher.check_all(monitors)] == ["timeout"] * 2
    assert groups(monitors) == [monitors]


def test_different_users_and_readers_of_frames_do_not_share(watcher):
    monitors = [watcher.monitor(f"{owner}/m", owner=owner) for owner in ("buyer", "seller")]
    monitors += [watcher.monitor("top"), watcher.monitor("framed", values={"v": {"frame": "iframe"}})]
    assert len(groups(monitors)) == 4
