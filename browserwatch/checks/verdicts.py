"""Builds a check's verdict once it has been decided: the alerts that it raises, and the state to store."""

from dataclasses import replace

from browserwatch.checks.conditions import evaluate
from browserwatch.checks.confirm import Comparison
from browserwatch.checks.reading_version import READING_VERSION
from browserwatch.model.alerts import Alert
from browserwatch.model.conditions import ConditionState
from browserwatch.model.errors import Failure, SlowDown
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.state import State, Status, ValueState, Verdict
from browserwatch.model.units import units_of
from browserwatch.model.values import numbers


def failed(monitor: Monitor, state: State, reading: Reading, failure: Failure, seconds: float, now: float) -> Verdict:
    """Returns the verdict of a failed check, which leaves every baseline as it is."""
    failures, since = state.failures + 1, state.failing_since or now
    alerts_now = failures >= monitor.fail_after and not state.failing_alerted
    after = replace(
        _counted(state, "failed", seconds, now),
        failure=failure,
        failures=failures,
        failing_since=since,
        failing_alerted=state.failing_alerted or alerts_now,
        retry_after=failure.seconds if isinstance(failure, SlowDown) else None,
        can_accept=False,
    )
    alerts = (Alert("failing", failure=failure, failures=failures, failing_since=since),) if alerts_now else ()
    return Verdict("failed", after, replace(reading, values={}, failure=failure), alerts=alerts)


def succeeded(
    monitor: Monitor,
    state: State,
    reading: Reading,
    compared: dict[str, Comparison],
    restarted: list[str],
    seconds: float,
    now: float,
) -> Verdict:
    """Returns the verdict of a successful check. A value that was not compared starts a new baseline.

    Those in `restarted` do so because their baselines were read from a broken page, and the others after an edit.
    """
    values = {name: compared[name].new if name in compared else reading.values[name] for name in monitor.values}
    alerts, states = list[Alert](), dict[str, ValueState]()
    if state.failing_alerted:
        alerts.append(
            Alert("recovered", failure=state.failure, failures=state.failures, failing_since=state.failing_since)
        )
    for name, spec in monitor.values.items():
        kept, new = state.values.get(name) or ValueState("", ConditionState(now)), values[name]
        comparison = compared.get(name) or Comparison(new, new)
        # What was already true before an edit is no news after it.
        conditions = kept.conditions if name in compared else ConditionState(now, met=kept.conditions.met)
        result = evaluate(spec.alert, conditions, comparison.old, new, now)
        units = units_of(new, kept.units if name in compared else {}, spec.unit)
        if result.fired:
            alert = Alert("change", name, result.fired, comparison.old, new, result.moved_from, units)
            alerts.append(replace(alert, keys_by_condition=result.keys))
        states[name] = replace(
            kept,
            digest=monitor.baseline_digests[name],
            conditions=result.state,
            numbers=numbers(new),
            changes=kept.changes + comparison.is_changed,
            changed_at=now if comparison.is_changed else kept.changed_at,
            is_null=new is None,
            alerted_at=now if result.fired and comparison.is_changed else kept.alerted_at,
            reading_version=READING_VERSION,
            units=units,
            alternated_at=now if comparison.alternates else kept.alternated_at,
        )

    changed = tuple(name for name, comparison in compared.items() if comparison.is_changed)
    status: Status = "changed" if changed else "first" if len(compared) < len(states) else "unchanged"
    after = replace(
        _counted(state, status, seconds, now),
        values=states,
        succeeded_at=now,
        failure=None,
        failures=0,
        failing_since=None,
        failing_alerted=False,
        retry_after=None,
        can_accept=False,
    )
    edited = [name for name in states | state.values if name not in compared and name not in restarted]
    return Verdict(
        status, after, replace(reading, values=values), changed, tuple(edited if state.values else ()), tuple(alerts)
    )


def _counted(state: State, status: Status, seconds: float, now: float) -> State:
    checks = state.checks | {status: state.checks.get(status, 0) + 1}
    return replace(state, status=status, checked_at=now, seconds=seconds, checks=checks)
