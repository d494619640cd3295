import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.checks.conditions import evaluate
from browserwatch.model.conditions import ConditionState, parse_condition


def firings(conditions, values, seconds_apart=1):
    """For each reading, 1 if an alert fires."""
    parsed = tuple(map(parse_condition, conditions if isinstance(conditions, list) else [conditions]))
    state, fired = ConditionState(0), []
    for n, new in enumerate(values):
        result = evaluate(parsed, state, values[n - 1] if n else new, new, n * seconds_apart)
        state = result.state
        fired.append(int(bool(result.fired)))
    return fired


@pytest.mark.parametrize(
    ("condition", "values", "expected"),
    [
        ("change", ["a", "a", "b", None, "b"], [0, 0, 1, 1, 1]),
        ("change", [["a", "b"], ["b", "a"], ["a", "a", "b"], {}, {"k": None}], [0, 0, 1, 1, 1]),
        ("never", [1, 2], [0, 0]),
        ("increase", [5, 4, None, 4, None, 6], [0, 0, 0, 0, 0, 1]),
        ("decrease", [None, 5, 6, 5.5], [0, 0, 0, 1]),
        ("decrease", [{"a": 5}, {"a": 5, "b": 1}, {"a": 4, "b": 2}], [0, 0, 1]),
        ("record_high", [5, 7, 6, 7, 8], [0, 1, 0, 0, 1]),
        ("record_low", [5, 7, 6, 4], [0, 0, 0, 1]),
        ("added", ["a\nb", "b\na", "a", "a\nc"], [0, 0, 0, 1]),
        ("added", [{"a": 1}, {"a": 2}, {"a": 2, "b": 1}], [0, 0, 1]),
        ("removed", [["a", "a"], ["a", "a", "b"], ["a", "b"], []], [0, 0, 1, 1]),
        ({"moves_by": "10"}, [100, 106, 110, 101, 100], [0, 0, 1, 0, 1]),
        ({"moves_by": "0.1"}, [1.1, 1.2], [0, 1]),
        ({"moves_by": "5%"}, [0, None, 0, 0.01, -100, -104], [0, 0, 0, 1, 1, 0]),
        ([{"moves_by": "10"}, {"below": "95"}], [100, 94, 90, 84], [0, 1, 0, 1]),
        ({"falls_by": "10%"}, [100, 109, 92, 90, 120, 110, 108], [0, 0, 1, 0, 0, 0, 1]),
        ({"falls_by": "10"}, [100, 96, None, 93, 90, 89], [0, 0, 0, 0, 1, 0]),
        ({"falls_by": "5%"}, [0, 50, 0, 0, -1], [0, 0, 1, 0, 1]),
        ({"rises_by": "10%"}, [100, 91, 101, 50, 54, 55], [0, 0, 1, 0, 0, 1]),
        (
            {"not_equals": "Operational"},
            ["Operational", "Slow", "Down", None, "Operational", "Down"],
            [0, 1, 0, 0, 0, 1],
        ),
        ({"not_equals": "0"}, [0.0, 2.0, 3.0], [0, 1, 0]),
        ({"above": "10"}, [11, 12, 10, 11, None, 11], [1, 0, 0, 1, 0, 1]),
        ({"below": "1"}, [None, {"a": 0, "b": 5}, {"a": 0, "b": 0}, {"a": 0, "b": 0}], [0, 1, 1, 0]),
        ({"above": "1"}, [["a"], ["a", "b"]], [0, 1]),
        ({"equals": "1.10"}, ["1.1", "1.10"], [0, 1]),
        ({"equals": "1.10"}, [1.2, 1.1], [0, 1]),
        ({"equals": "Yes"}, [False, True], [0, 1]),
        ({"contains": "in stock"}, ["Out", "IN\nSTOCK", "2 in stock"], [0, 1, 0]),
        ({"lacks": "sold out"}, ["Sold Out", None, "Buy"], [0, 1, 0]),
        ({"matches": r"^\d+ slots$"}, ["No slots", "Today\n2 slots"], [0, 1]),
        ({"unchanged_for": "2s"}, ["a", "a", "a", "a", "b", "b", "b"], [0, 0, 1, 0, 0, 0, 1]),
    ],
)
def test_firings(condition, values, expected):
    assert firings(condition, values) == expected


@given(st.lists(st.integers(0, 9), min_size=1, max_size=30))
def test_a_threshold_fires_once_for_each_crossing(values):
    crossings = [int(value < 5 and (n == 0 or values[n - 1] >= 5)) for n, value in enumerate(values)]
    assert firings({"below": "5"}, values) == crossings


@given(st.lists(st.none() | st.integers(-9, 9), min_size=1, max_size=30))
def test_a_record_beats_every_number_before_it(values):
    def is_record(n):
        earlier = [value for value in values[:n] if value is not None]
        return int(bool(earlier) and values[n] is not None and values[n] > max(earlier))

    assert firings("record_high", values) == list(map(is_record, range(len(values))))


@pytest.mark.parametrize(
    ("before", "after"),
    [({"below": "400"}, {"below": "400.0"}), ({"unchanged_for": "90m"}, {"unchanged_for": "1h30m"})],
)
def test_respelling_a_condition_that_is_true_does_not_fire_it_again(before, after):
    first = evaluate((parse_condition(before),), ConditionState(0), 5, 5, 10_000)
    assert first.fired == (parse_condition(before),)
    assert evaluate((parse_condition(after),), first.state, 5, 5, 10_001).fired == ()


@pytest.mark.parametrize(
    ("conditions", "old", "new", "keys"),
    [
        (["added", "removed", "change"], ["a", "b"], ["d", "a", "c"], [("d", "c"), ("b",), ("d", "c", "b")]),
        (["added", "change"], {"a": 1, "b": 1}, {"a": 2, "b": 1, "c": 1}, [("c",), ("a", "c")]),
        ([{"below": 5}, "increase"], {"a": 4, "b": 9, "c": 6}, {"a": 3, "b": 4, "c": 7}, [("b",), ("c",)]),
        ([{"contains": "pi"}, {"above": 1}], ["Baker"], ["Baker", "Pilot"], [("Pilot",), ()]),
        (["added"], "a", "a\nb", [()]),
    ],
)
def test_each_condition_names_the_items_or_rows_that_fired_it(conditions, old, new, keys):
    parsed = tuple(map(parse_condition, conditions))
    state = evaluate(parsed, ConditionState(0), old, old, 0).state
    assert list(evaluate(parsed, state, old, new, 1).keys) == keys


@given(st.lists(st.integers(1, 30), min_size=1, max_size=40))
def test_a_fall_or_rise_is_measured_from_the_extreme_since_the_last_alert(values):
    expected, since_alert = [], []
    for value in values:
        expected.append(int(bool(since_alert) and max(since_alert) - value >= 8))
        since_alert = [value] if expected[-1] else [*since_alert, value]
    assert firings({"falls_by": "8"}, values) == expected
    assert firings({"rises_by": "8"}, [-value for value in values]) == expected


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ({"decrease": "10%"}, "Write {falls_by: 10%}"),
        ({"increase": "5"}, "Write {rises_by: 5}"),
        ({"falls_by": "-10%"}, "above zero"),
        ({"new": "jobs"}, "Write just `new`"),
        ({"if": {"stock": "change"}}, "goes beside a condition"),
        ({"below": "4", "if": "stock"}, "holds values or fields"),
        ({"below": "4", "if": {"contains": "in stock"}}, "Say which value or field"),
        ({"below": "4", "if": {"a": {"below": "1", "if": {"b": "change"}}}}, "can't hold another"),
        ({"below": "4", "if": {"a": {"falls_by": "1"}}}, "can't go inside"),
    ],
)
def test_a_mistaken_condition_is_pointed_the_right_way(written, said):
    with pytest.raises(ValueError, match=said):
        parse_condition(written)
