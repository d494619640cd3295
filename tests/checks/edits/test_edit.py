"""Edits, undos and page changes, played against the rules alone."""

import random

import pytest

from browserwatch.checks.decide import decide
from browserwatch.checks.edits.edit import Edit, is_edited
from browserwatch.checks.edits.undo import MAX_RETIRED, RETIRED_SECONDS
from browserwatch.checks.renames import follow_renames
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.secrets import Secrets
from browserwatch.model.state import EditLog, PriorState

PRICE = {"select": ".price", "type": "number"}


class Checks:
    """Checks a page that is a mapping of names to texts. `.name` and `#name` both select one."""

    def __init__(self, **page):
        self.page, self.stored, self.log, self.now = page, PriorState(), EditLog(), 1000.0

    def read(self, monitor):
        shown = {name: text for name, text in self.page.items() if f".{name}" not in monitor.exclude}
        if monitor.user_agent:
            shown = {name: f"{text} mobile" for name, text in shown.items()}
        values = {}
        for name, spec in monitor.values.items():
            text = shown.get(spec.select[1:]) if spec.select else "\n".join(shown.values())
            if text is None and not spec.optional:
                return Reading("", failure=Failure("not_found", "Not there."))
            values[name] = float(text) if spec.type == "number" else text
        return Reading("", values=values)

    def __call__(self, **keys):
        """Returns each change alert's value, with what it was and is."""
        monitor = Monitor.model_validate({"name": "m", "url": "http://a.example/", "confirm": False, **keys})
        self.now += 1
        stored, readings = follow_renames(monitor, self.stored), [self.read(monitor)]
        if is_edited(monitor, stored.state):
            edit, changes = Edit(monitor, stored, self.log, Secrets(), self.now), {}
            verdict = decide(monitor, edit.prior(readings), readings, self.now)
            for old in edit.old_values if verdict.status != "failed" else ():
                taken = [self.read(old.monitor)]
                if edit.needs_reading(old, verdict) and edit.is_news(old, taken, verdict):
                    changes[old.name] = decide(old.monitor, old.prior, taken, self.now)
            verdict = edit.conclude(verdict, readings, changes)
        else:
            verdict = decide(monitor, stored, readings, self.now)
        self.verdict, self.log = verdict, verdict.edit_log or self.log
        self.stored = PriorState(verdict.state, verdict.reading.values or stored.baseline)
        return [(alert.value, alert.old, alert.new) for alert in verdict.alerts if alert.kind == "change"]


SETTINGS = [
    {"values": {"a": ".a", "b": ".b"}},
    {"values": {"a": "#a", "b": ".b"}},
    {"values": {"a": ".a"}},
    {"values": {"b": "#b"}},
    {"values": {"a": ".a", "b": ".b"}, "exclude": ".clock"},
    {"values": {"a": ".a", "b": ".b"}, "viewport": "800x600"},
    {"values": {"a": ".a", "b": ".b"}, "user_agent": "Phone"},
    {"values": {"a": ".a", "b": ".b"}, "headers": {"Authorization": "Bearer one"}},
    {"values": {"a": ".a", "b": ".b"}, "headers": {"Authorization": "Bearer two"}},
    {"values": {"a": ".mistyped", "b": ".b"}},
]


@pytest.mark.parametrize("seed", range(300))
def test_every_alert_is_a_change_that_is_reported_once_and_none_is_lost(seed):
    chance = random.Random(seed)
    # The old settings must stay readable for nothing to be lost, and a token that is removed is not kept.
    common = chance.choice([{}, {"headers": {"Authorization": "Bearer one"}}])
    choices = [common | one for one in SETTINGS if common or "headers" not in one]
    check, keys, alerted = Checks(a="a0", b="b0", clock="c0"), choices[0], {"a": ["a0"], "b": ["b0"]}
    check(**keys)
    up_to_date = {"a", "b"}
    for step in range(1, MAX_RETIRED + 1):
        check.page |= {name: f"{name}{step}" for name in check.page if chance.random() < 0.35}
        keys = choices[0] if step == MAX_RETIRED else chance.choice([keys, *choices])
        for name, old, new in check(**keys):
            assert new.split()[0] == check.page[name] != old.split()[0]
            assert check.page[name] not in alerted[name]
            alerted[name].append(check.page[name])
        if check.verdict.status != "failed":
            # A value that is watched before and after a check, and had nothing outstanding, has nothing now.
            watched = up_to_date & check.stored.baseline.keys()
            up_to_date = {name for name in check.stored.baseline if alerted[name][-1] == check.page[name]}
            assert watched <= up_to_date
    assert [alerted[name][-1] for name in "ab"] == [check.page["a"], check.page["b"]]
    assert check(**keys) == []


def test_a_change_while_the_file_was_cut_short_is_reported_when_it_is_whole_again():
    check, whole = Checks(price="10", title="Kettle"), {"values": {"price": PRICE | {"alert": "decrease"}}}
    assert check(**whole) == check() == []
    check.page["price"] = "8"
    check()
    assert (check(**whole), check(**whole)) == ([("price", 10, 8)], [])


@pytest.mark.parametrize("meanwhile", [{"price": PRICE}, {"title": ".title"}, {"price": ".price"}])
def test_a_condition_that_has_fired_does_not_fire_again_when_it_is_put_back(meanwhile):
    check, whole = Checks(price="10", title="Kettle"), {"price": PRICE | {"alert": {"below": 20}}}
    assert [len(check(values=one)) for one in (whole, meanwhile, meanwhile, whole)] == [1, 0, 0, 0]


def test_an_undo_reports_only_the_lines_that_were_not_reported_meanwhile():
    check = Checks(a="one", side="left", b="two")
    check()
    check(exclude=".side")
    check.page |= {"a": "three", "side": "right"}
    assert len(check(exclude=".side")) == 1
    assert check() == [("text", "three\nleft\ntwo", "three\nright\ntwo")]


def test_a_change_that_goes_back_with_the_undo_is_reported():
    check = Checks(a="in")
    check(values={"v": ".a"})
    check(values={"v": "#a"})
    check.page["a"] = "out"
    assert check(values={"v": "#a"}) == [("v", "in", "out")]
    check.page["a"] = "in"
    assert check(values={"v": ".a"}) == [("v", "out", "in")]


@pytest.mark.parametrize(
    ("edits", "seconds", "alerts"), [(MAX_RETIRED, 0, 1), (MAX_RETIRED + 1, 0, 0), (1, RETIRED_SECONDS, 0)]
)
def test_an_undo_goes_back_only_so_far(edits, seconds, alerts):
    check = Checks(a="one", b="two")
    check(values={"a": ".a"})
    for number in range(edits):
        check(values={"b": ".b"}, ignore=f"word {number}")
    check.page["a"], check.now = "three", check.now + seconds
    assert len(check(values={"a": ".a"})) == alerts


@pytest.mark.parametrize("edit", [{"exclude": ".clock"}, {"values": {"text": ".a"}}, {"values": {"named": ".a"}}])
@pytest.mark.parametrize("real", ["In stock", "Sold out"])
def test_what_an_edit_silences_is_no_change_and_the_rest_is(edit, real):
    check = Checks(a="In stock", clock="Now 10:00")
    check()
    check.page |= {"a": real, "clock": "Now 10:15"}
    expected = [("text", "In stock\nNow 10:15", "Sold out\nNow 10:15")] if real == "Sold out" else []
    assert check(**edit) == expected


def test_a_value_that_is_removed_for_its_noise_raises_no_last_alert():
    check = Checks(a="one", clock="1")
    for check.page["clock"] in "12":
        check(values={"a": ".a", "clock": ".clock"})
    check.page["clock"] = "3"
    assert check(values={"a": ".a"}) == []


@pytest.mark.parametrize("optional", [False, True])
def test_mending_a_selector_is_no_news(optional):
    check = Checks(old="10")
    check(values={"v": {"select": ".old", "optional": optional}})
    check.page = {"new": "10"}
    assert (check(values={"v": {"select": ".new", "optional": optional}}), check.verdict.status) == ([], "first")


def test_a_condition_that_comes_true_with_an_edit_fires_once():
    check, below = Checks(price="30"), PRICE | {"alert": {"below": 20}}
    check(values={"v": below})
    check.page["price"] = "10"
    assert [check(values={"v": below | {"select": "#price"}}) for _ in range(2)] == [[("v", 30, 10)], []]


@pytest.mark.parametrize("edit", [{"url": "http://b.example/"}, {"steps": [{"click": "a"}]}, {"verify_tls": False}])
def test_some_old_settings_are_never_used_again(edit):
    check = Checks(a="one")
    check()
    check.page["a"] = "two"
    assert (check(**edit), check()) == ([], [("text", "one", "two")])
