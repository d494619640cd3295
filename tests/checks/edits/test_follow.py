"""Edits along the real path, in both engines."""

import zlib

import pytest

from browserwatch.checks import store
from browserwatch.checks.decide import decide
from browserwatch.engines.browser.page.visit import Visit
from browserwatch.model.readings import Reading
from browserwatch.model.secrets import Secrets
from browserwatch.model.state import CheckRecord, PriorState, State
from browserwatch.storage import blobs, history
from browserwatch.storage.tables import EditLogRow
from tests.site import NEVER, Page, text

ENGINES = pytest.mark.parametrize("engine", ["http", "browser"])
PRICE, REWORDED = {"price": {"regex": r"Price (\d+)"}}, {"price": {"regex": r"Price ([0-9]+)"}}


def changes(verdict):
    return [(alert.value, alert.old, alert.new) for alert in verdict.alerts]


def timeline(watcher):
    return [(one.status, one.values) for one in watcher.wait(watcher.database.read(history.list_entries, "page"))]


@ENGINES
def test_a_change_that_comes_with_an_edit_is_confirmed_reported_once_and_kept(watcher, site, engine):
    site["/"] = "Price 10"
    watcher.check(engine=engine, values=PRICE)
    site["/"] = "Price 12"
    edited = {"price": {"regex": r"Price \d+"}}
    verdict = watcher.check(engine=engine, values=edited)
    assert (verdict.status, changes(verdict), site.hits("/")) == ("changed", [("price", "10", "12")], 3)
    assert timeline(watcher) == [
        ("first", {"price": "10"}),
        ("changed", {"price": "12"}),
        ("edited", {"price": "Price 12"}),
    ]
    assert [changes(watcher.check(engine=engine, values=one)) for one in (edited, PRICE)] == [[], []]


@ENGINES
def test_an_edit_alone_takes_one_load_and_a_flicker_beside_it_is_no_change(watcher, site, engine):
    site["/"] = ["Price 10", "Price 10", "Price 99", "Price 10"]
    watcher.check(engine=engine, values=PRICE)
    assert (changes(watcher.check(engine=engine, values=REWORDED)), site.hits("/")) == ([], 2)
    assert changes(watcher.check(engine=engine, values={"price": {"regex": r"Price \d+"}})) == []


@ENGINES
def test_an_undo_gets_back_its_baseline_and_recording(watcher, site, engine):
    site["/"], site["/other"] = "Price 10", "Elsewhere"
    watcher.check(engine=engine, values=PRICE)
    [before] = watcher.wait(watcher.database.read(store.load_prior_states, ["page"]))
    watcher.check(engine=engine, url=site.url + "/other")
    assert watcher.wait(watcher.database.read(blobs.load, before.recording.digests))
    site["/"] = Page("Down", status=500)
    assert watcher.check(engine=engine, values=PRICE).status == "failed"
    site["/"] = "Price 12"
    verdict = watcher.check(engine=engine, values=PRICE)
    assert changes(verdict) == [("price", "10", "12")]
    assert [note.request for note in verdict.explanation.differing] == [f"GET {site.url}/"]
    assert timeline(watcher)[-2:] == [("edited", {"price": "10"}), ("changed", {"price": "12"})]
    assert watcher.check(engine=engine, values=PRICE).status == "unchanged"


@pytest.mark.parametrize(
    ("engine", "edit"), [("browser", {"exclude": ".clock"}), ("http", {"ignore": {"regex": r"Visitors \d+"}})]
)
@pytest.mark.parametrize("stock", ["In stock", "Sold out"])
def test_silencing_noise_raises_no_alert_but_a_change_beside_it_does(watcher, site, engine, edit, stock):
    site["/"] = "<p>In stock</p><p class=clock>Visitors 1</p>"
    watcher.check(engine=engine)
    site["/"] = f"<p>{stock}</p><p class=clock>Visitors 2</p>"
    found = changes(watcher.check(engine=engine, **edit))
    assert [("In stock" in old, "Visitors 2" in old, stock in new) for _, old, new in found] == (
        [(True, True, True)] if stock == "Sold out" else []
    )


def test_a_selector_that_is_gone_is_not_waited_for_and_hides_no_other_change(watcher, site, monkeypatch):
    site["/"] = "<p class=old>10</p><p class=stock>In stock</p>"
    watcher.check(values={"price": ".old", "stock": ".stock"})
    site["/"] = "<p class=new>10</p><p class=stock>Sold out</p>"
    # As on a page that never goes quiet. Waiting until the deadline would outlast the test.
    monkeypatch.setattr(Visit, "worth_waiting", lambda visit, since: True)
    verdict = watcher.check(values={"price": ".new", "stock": "p.stock"}, timeout=3600)
    assert changes(verdict) == [("stock", "In stock", "Sold out")]


def test_a_new_selector_that_is_slower_than_the_old_one_is_waited_for(watcher, site):
    late = "<p class=old>{}</p><script>setTimeout(() => document.body.innerHTML += '<p class=new>Late', 2500)</script>"
    site["/"] = "<p class=old>10</p>"
    watcher.check(values={"v": ".old"})
    site["/"] = late.format(12)
    verdict = watcher.check(values={"v": ".new"})
    assert (changes(verdict), verdict.reading.values) == ([("v", "10", "12")], {"v": "Late"})


def test_old_settings_that_no_longer_load_the_page_are_given_up(watcher, site):
    async def answer(request):
        return text("New") if request.headers["User-Agent"] == "Other" else NEVER

    site["/"] = text("Old")
    watcher.check(engine="http")
    site["/"] = answer
    verdict = watcher.check(engine="http", user_agent="Other", timeout=4)
    assert (verdict.status, verdict.alerts) == ("first", ())


def test_a_history_without_stored_settings_is_followed_from_its_second_check(watcher, site):
    site["/"] = text("Price 10")
    monitor = watcher.monitor(engine="http", values=PRICE)
    first = decide(monitor, PriorState(), [Reading(site.url, values={"price": "10"})], 1)
    watcher.wait(watcher.database.write(store.store, [CheckRecord("page", State(), first)]))
    assert watcher.check(engine="http", values=PRICE).status == "unchanged"
    site["/"] = text("Price 12")
    assert changes(watcher.check(engine="http", values=REWORDED)) == [("price", "10", "12")]


def test_the_history_stays_in_order_while_the_old_settings_are_confirmed(watcher, site):
    async def answer(request):
        watcher.clock.now += 10
        return text("Price 12")

    site["/"] = [text("Price 10"), answer]
    for values in (PRICE, REWORDED):
        watcher.check(engine="http", values=values)
    times = [one.first_seen for one in watcher.wait(watcher.database.read(history.list_entries, "page"))]
    assert (len(times), times) == (3, sorted(times))


def test_a_broken_page_is_no_change_by_the_old_settings(watcher, site):
    site["/"] = "<p id=n>0</p><script>fetch('/n').then(r => r.text()).then(t => n.textContent = +t || 0)</script>"
    site["/n"] = text("5")
    watcher.check(values={"n": {"select": "#n", "type": "number"}})
    site["/n"] = text("Down", status=503)
    assert changes(watcher.check(values={"n": {"select": "#n", "regex": ".*", "type": "exists"}})) == []


@pytest.mark.parametrize("engines", [("http", "browser"), ("browser", "http")])
def test_switching_engine_restarts_only_what_reads_differently(watcher, site, engines):
    site["/"] = "<p>Price 10</p>"
    values = PRICE | {"text": {}}
    watcher.check(engine=engines[0], values=values)
    verdict = watcher.check(engine=engines[1], values=values)
    assert (verdict.alerts, verdict.edited, timeline(watcher)[-1][0]) == ((), ("text",), "edited")
    site["/"] = "<p>Price 12</p>"
    assert ("price", "10", "12") in changes(watcher.check(engine=engines[0], values=values))


@pytest.mark.parametrize(
    "edit", [{"user_agent": "Other"}, {"headers": {"X-View": "Other"}}, {"cookies": {"view": "Other"}}]
)
@pytest.mark.parametrize("price", [10, 12])
def test_a_key_that_alters_the_page_is_no_change_and_hides_none(watcher, site, edit, price):
    async def answer(request):
        return text(f"Price {shown}" + " for others" * ("Other" in str(request.headers)))

    site["/"], shown = answer, 10
    watcher.check(engine="http")
    shown = price
    assert changes(watcher.check(engine="http", **edit)) == ([("text", "Price 10", "Price 12")] if price == 12 else [])
    assert timeline(watcher)[-1] == ("edited", {"text": f"Price {price} for others"})


def test_turning_scripts_off_is_no_change(watcher, site):
    site["/"] = "<p id=p>Plain</p><script>p.textContent = 'Scripted'</script>"
    watcher.check()
    assert (watcher.check(javascript=False).alerts, timeline(watcher)[-1]) == ((), ("edited", {"text": "Plain"}))


@pytest.mark.parametrize(
    "keys",
    [
        lambda secret: {"headers": {"Authorization": f"Bearer {secret}"}},
        lambda secret: {"headers": {"X-Shop": secret}},
        lambda secret: {"cookies": {"sid": secret}},
        lambda secret: {"basic_auth": f"user:{secret}"},
    ],
)
def test_replacing_a_credential_keeps_the_baseline_and_stores_no_secret(watcher, site, keys):
    watcher.config = type(watcher.config)(watcher.config.settings, {}, Secrets((), ["first-one", "second-one"]))
    site["/"] = text("Price 10")
    watcher.check(engine="http", ignore="first-one", **keys("first-one"))
    site["/"] = text("Price 12")
    verdict = watcher.check(engine="http", ignore="first-one", **keys("second-one"))
    assert (changes(verdict), verdict.edited) == ([("text", "Price 10", "Price 12")], ())
    stored = watcher.wait(watcher.database.read(lambda db: EditLogRow.select(EditLogRow.document).scalar(db)))
    assert b"-one" not in zlib.decompress(stored)


def test_edits_are_followed_from_one_command_to_the_next(project, site):
    def check(**keys):
        project.write({"m": {"url": site.url, "engine": "http", **keys}})
        return [alert["value"] for alert in project.json("check", status=None)[0]["alerts"]]

    site["/"] = text("Price 10")
    assert check(values=PRICE) == []
    site["/"] = text("Price 12")
    assert [check(), check(), check(values=PRICE)] == [["price"], [], []]
