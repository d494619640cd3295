from dataclasses import replace

import pytest

from browserwatch.checks import store
from browserwatch.checks.decide import decide
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Plan, Reading
from browserwatch.model.state import CheckRecord, PriorState
from browserwatch.model.units import ChosenPrice, Quantity
from browserwatch.storage import history
from browserwatch.storage.database import Database
from tests.site import Page

NUMBER = {"select": ".n", "type": "number"}


def monitor_with(spec, **keys):
    return Monitor.model_validate({"name": "m", "url": "http://a.example/", "values": {"v": spec}, **keys})


def check(monitor, known, value):
    readings, outcome = [], Plan()
    while isinstance(outcome, Plan):
        readings.append(Reading(monitor.url, values={"v": value}))
        outcome = decide(monitor, known, readings, 1000.0 + known.state.revision)
    return outcome


def after(verdict):
    return PriorState(verdict.state, verdict.reading.values)


def read_by_version_1(monitor, value):
    verdict = check(monitor, PriorState(), value)
    values = {"v": replace(verdict.state.values["v"], reading_version=1)}
    return replace(verdict, state=replace(verdict.state, values=values))


@pytest.mark.parametrize(
    ("spec", "engine", "old", "new", "status"),
    [
        ({}, "browser", "Terms", "Terms\nFees", "first"),
        ({}, "browser", "Terms", "Terms", "unchanged"),
        ({"select": ".row", "type": "count"}, "browser", 21, 2000, "first"),
        ({"product": "availability"}, "browser", "OutOfStock", "InStock", "first"),
        ({}, "http", "caf\ufffd", "café", "first"),
        ({"regex": "(.*) °C", "type": "number"}, "http", 5, -5, "first"),
        ({"json": "$.price", "type": "number"}, "http", 47.5, 47500, "first"),
        ({"json": "$.price", "type": "number"}, "http", 429, 389, "changed"),
        ({"json": "$.seats", "type": "number"}, "http", 0, 2, "changed"),
        (NUMBER, "browser", 429, Quantity(389, "$"), "changed"),
        (NUMBER, "browser", 230, Quantity(250, "ms"), "changed"),
        (NUMBER, "browser", 900, Quantity(1.5, "GB"), "first"),
        (NUMBER, "browser", 3, Quantity(200, "min"), "first"),
        (NUMBER, "browser", 3.2, Quantity(-3.2, "%"), "first"),
        (NUMBER, "browser", 38, 130.38, "first"),
        (NUMBER, "browser", 119, 119.95, "first"),
        (NUMBER, "browser", 0, 1234, "first"),
        (NUMBER | {"alert": {"above": 1000}}, "browser", 47.5, 45000, "first"),
        ({"product": "price"}, "browser", 429, Quantity(389, "EUR"), "changed"),
        ({"product": "price"}, "browser", 429, ChosenPrice(389, "EUR"), "first"),
        ({"json": "$.state"}, "browser", "closed", "open", "changed"),
        ({}, "http", "v1.2", "v1.3", "changed"),
    ],
)
def test_only_what_the_upgrade_could_alter_starts_afresh(spec, engine, old, new, status):
    monitor = monitor_with(spec, engine=engine)
    verdict = check(monitor, after(read_by_version_1(monitor, old)), new)
    assert (verdict.status, bool(verdict.alerts)) == (status, status == "changed")


@pytest.mark.parametrize("then", ["a", "b"])
def test_the_next_difference_is_a_change(then):
    monitor = monitor_with(".v")
    upgraded = check(monitor, after(read_by_version_1(monitor, "a")), then)
    assert check(monitor, after(upgraded), "c").status == "changed"


def test_a_condition_that_was_true_does_not_fire_again():
    monitor = monitor_with({"select": ".v", "type": "number", "alert": [{"below": 400}, "decrease", "record_low"]})
    assert check(monitor, after(read_by_version_1(monitor, 389)), 300).alerts == ()


@pytest.mark.parametrize(("spec", "status"), [(".v", "upgraded"), (".other", "edited")])
async def test_the_history_names_the_cause(tmp_path, spec, status):
    first = read_by_version_1(monitor_with(".v"), "a")
    second = check(monitor_with(spec), after(first), "b")
    async with Database(tmp_path / "history.db") as database:
        await database.write(store.store, [CheckRecord("m", PriorState().state, first)])
        await database.write(store.store, [CheckRecord("m", first.state, second)])
        assert [entry.status for entry in await database.read(history.list_entries, "m")] == ["first", status]


@pytest.mark.parametrize(("body", "status"), [(b"10\x9620", "first"), (b"10", "changed")])
def test_an_ascii_capture_starts_afresh_only_if_its_surroundings_could_decode_differently(watcher, body, status):
    monitor = monitor_with({"regex": r"\d+"}, engine="http", url=watcher.site.url, confirm=False)
    watcher.site["/"] = Page(body, "text/plain; charset=iso-8859-1")
    readings = watcher.wait(watcher.reader.read([monitor], [Plan()]))
    assert decide(monitor, after(read_by_version_1(monitor, "1020")), readings, 2000.0).status == status
