import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.checks.decide import decide
from browserwatch.checks.renames import MAX_RENAMES, follow_renames
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.renames import Rename
from browserwatch.model.state import PriorState

PRICE = {"select": ".price", "type": "number", "alert": {"below": 400}}
HIGH = PRICE | {"alert": {"above": 100}}
PAGE = {".price": 389, ".stock": "In stock", ".title": "Espresso"}


def check(prior, values, page=PAGE, **keys):
    """Returns the verdict of reading the page, and the prior state of the next check."""
    monitor = Monitor(name="m", url="http://a.example/", confirm=False, values=values, **keys)
    read = {name: page[spec.select] for name, spec in monitor.values.items()}
    verdict = decide(monitor, follow_renames(monitor, prior), [Reading("", values=read)], 1)
    return verdict, PriorState(verdict.state, read, 7)


@pytest.mark.parametrize(
    ("before", "after", "names"),
    [
        ({"a": PRICE}, {"b": PRICE}, {"a": "b"}),
        ({"a": PRICE, "b": ".stock"}, {"b": PRICE, "a": ".stock"}, {"a": "b", "b": "a"}),
        ({"a": PRICE, "b": ".stock"}, {"b": PRICE, "c": ".stock"}, {"a": "b", "b": "c"}),
        ({"a": PRICE, "b": HIGH}, {"y": HIGH, "x": PRICE}, {"a": "x", "b": "y"}),
        ({"a": PRICE}, {"b": PRICE | {"alert": [{"below": 400}, "change"]}}, {"a": "b"}),
    ],
)
def test_a_rename_is_no_news(before, after, names):
    verdict, _ = check(check(PriorState(), before)[1], after)
    assert (verdict.status, verdict.alerts, verdict.edited) == ("unchanged", (), ())
    assert verdict.state.renames == (Rename(7, names),)


def test_a_change_that_comes_with_a_rename_is_reported():
    verdict, _ = check(check(PriorState(), {"a": ".stock"})[1], {"b": ".stock"}, {".stock": "Sold out"})
    assert [(alert.value, alert.old, alert.new) for alert in verdict.alerts] == [("b", "In stock", "Sold out")]


def test_a_rename_beside_an_edit_to_the_page_does_not_repeat_the_alert():
    verdict, _ = check(check(PriorState(), {"a": PRICE})[1], {"b": PRICE}, exclude=".ad")
    assert (verdict.alerts, verdict.edited) == ((), ("b",))


@pytest.mark.parametrize("after", [{"a": PRICE, "b": PRICE}, {"b": ".stock"}])
def test_a_copy_or_another_definition_is_a_new_value(after):
    verdict, _ = check(check(PriorState(), {"a": PRICE})[1], after)
    assert "b" in verdict.edited
    assert verdict.state.renames == ()


def test_only_the_latest_renames_are_kept():
    prior = PriorState()
    for number in range(MAX_RENAMES + 5):
        _, prior = check(prior, {f"v{number}": PRICE})
    assert len(prior.state.renames) == MAX_RENAMES
    assert list(prior.state.renames[-1].names.values()) == list(prior.baseline)


NAMES = st.sampled_from(["a", "b", "c", "a (earlier)", "a (earlier) (earlier)"])


@given(st.lists(NAMES, unique=True), st.lists(NAMES, unique=True), st.lists(NAMES, unique=True))
def test_renaming_loses_no_value(present, old, new):
    names = dict(zip(old, new, strict=False))
    renamed = Rename(1, names).apply({name: name for name in present})
    assert list(renamed.values()) == present
    assert all(renamed[names[name]] == name for name in present if name in names)
