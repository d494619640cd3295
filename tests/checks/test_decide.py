from hypothesis import given
from hypothesis import strategies as st

from browserwatch.checks.decide import decide, first_plan
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Plan, Reading
from browserwatch.model.recordings import Recording
from browserwatch.model.state import PriorState

DOWN = Failure("network", "Down.")
MISSING = Failure("not_found", "Not there.")


class Checks:
    """Plays checks against the rules alone."""

    def __init__(self):
        self.known, self.now, self.plans = PriorState(), 1000.0, []

    def __call__(self, *outcomes, asks_early=False, **keys):
        """`outcomes` are what successive readings give; the last repeats."""
        monitor = Monitor.model_validate({"name": "m", "url": "http://a.example/", "values": {"v": ".v"}, **keys})
        self.now += 1
        outcome, readings, self.plans = first_plan(monitor, self.known, self.now), [], []
        while isinstance(outcome, Plan):
            is_fast = bool(outcome.profile and outcome.profile.fast_forward)
            self.plans.append("full" if outcome.profile is None else "fast" if is_fast else "real time")
            seen = outcomes[min(len(readings), len(outcomes) - 1)]
            failure, values = (seen, {}) if isinstance(seen, Failure) else (None, dict.fromkeys(monitor.values, seen))
            recording = Recording("browser", monitor.url)
            readings.append(
                Reading(
                    monitor.url,
                    1,
                    values,
                    failure,
                    recording=recording,
                    was_fast_forwarded=is_fast,
                    asked_early=is_fast and asks_early,
                    plan=outcome,
                )
            )
            outcome = decide(monitor, self.known, readings, self.now)
        self.known = PriorState(
            outcome.state,
            outcome.reading.values or self.known.baseline,
            recording=outcome.recording or self.known.recording,
        )
        return outcome


def started(value="a", **keys):
    check = Checks()
    check(value, **keys)
    return check


def kinds(verdict):
    return [alert.kind for alert in verdict.alerts]


def test_a_first_reading_is_patient_and_believed():
    check = Checks()
    assert (check("a").status, check.plans) == ("first", ["full"])


def test_a_change_is_confirmed_patiently_and_the_second_reading_counts():
    check = started()
    verdict = check("b", "c")
    assert check.plans == ["fast", "full"]
    assert (verdict.status, verdict.alerts[0].old, verdict.alerts[0].new, verdict.state.seconds) == (
        "changed",
        "a",
        "c",
        2,
    )


def test_a_flicker_is_no_change_and_ends_a_shortcut():
    check = started()
    verdict = check("b", "a")
    assert (verdict.status, verdict.overturned, verdict.alerts) == ("unchanged", True, ())
    check("a")
    assert check.plans == ["real time"]


def test_a_failed_confirmation_fails_the_check():
    check = started()
    assert (check("b", DOWN).status, check.known.baseline) == ("failed", {"v": "a"})


def test_without_confirming_the_first_sight_is_believed_and_takes_no_shortcut():
    check = started(confirm=False)
    assert (check("b", "a", confirm=False).status, check.plans) == ("changed", ["real time"])


def test_a_miss_under_shortcuts_is_tried_in_full_and_a_change_there_is_still_confirmed():
    check = started()
    assert (check(MISSING, "b", "a").status, len(check.plans)) == ("unchanged", 3)


def test_a_page_that_asks_for_data_after_fast_forwarding_is_read_in_real_time():
    check = started()
    assert check("a", "b", asks_early=True).status == "changed"
    check("b")
    assert check.plans == ["real time"]


def test_an_edit_starts_a_new_baseline_for_that_value_only():
    check = started(values={"v": ".v", "w": ".w"})
    verdict = check("b", values={"v": ".other", "w": ".w"})
    assert (verdict.changed, verdict.edited, [alert.value for alert in verdict.alerts]) == (("w",), ("v",), ["w"])


def test_other_edits_keep_the_baseline():
    check = started()
    verdict = check(
        "b", title="New", every="1h", timeout=5, wait_for="p", values={"v": {"select": ".v", "alert": "added"}}
    )
    assert (verdict.status, verdict.edited) == ("changed", ())


def test_what_was_true_before_an_edit_does_not_fire_again_but_a_new_condition_does():
    def spec(select, *words):
        return {"v": {"select": select, "alert": [{"contains": word} for word in words]}}

    check = started("ab", values=spec(".v", "a"))
    assert kinds(check("ab", values=spec(".w", "a"))) == []
    assert check("ab", values=spec(".w", "a", "b")).alerts[0].conditions[0].label == "contains b"


def test_a_change_during_an_outage_comes_with_the_recovery():
    check = started()
    assert [kinds(check(DOWN)) for _ in range(4)] == [[], [], ["failing"], []]
    assert kinds(check("b")) == ["recovered", "change"]


def test_a_recipe_is_the_same_in_every_release():
    monitor = Monitor.model_validate({"name": "m", "url": "http://a.example/", "exclude": ".ad", "values": {"v": ".v"}})
    assert monitor.baseline_digests == {"v": "d3ad61a43aff39acebb2d95c54bd5749"}


@given(st.lists(st.lists(st.sampled_from(["a", "b", DOWN, MISSING]), min_size=1, max_size=3), max_size=25))
def test_alerts_chain_without_gaps_and_outages_are_told_in_pairs(rounds):
    check, told, outages = started(), "a", []
    for outcomes in rounds:
        for alert in check(*outcomes, fail_after=2).alerts:
            if alert.kind == "change":
                assert (alert.old, len(check.plans) > 1) == (told, True)
                told = alert.new
            else:
                outages.append(alert.kind)
        assert check.known.baseline == {"v": told}
    assert outages == (["failing", "recovered"] * len(outages))[: len(outages)]
