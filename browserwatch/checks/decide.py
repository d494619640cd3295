"""What a check's readings mean: read again, or a verdict with its alerts and the state to store."""

from collections.abc import Sequence
from dataclasses import replace

from browserwatch.checks import shortcuts
from browserwatch.checks.conditions import evaluate
from browserwatch.checks.reading_version import READING_VERSION, is_outdated, without_outdated_baselines
from browserwatch.model.alerts import Alert
from browserwatch.model.conditions import ConditionState
from browserwatch.model.errors import MISSES, Failure, ReadError, SlowDown
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import LoadProfile, Plan, Reading, WaitMode, is_shortcut
from browserwatch.model.state import PriorState, Shortcuts, State, Status, ValueState, Verdict
from browserwatch.model.urls import family
from browserwatch.model.values import numbers, same

# Failures that a shortcut could have caused.
_CONTENT_FAILURES = (*MISSES, "step")


def first_plan(monitor: Monitor, known: PriorState, now: float) -> Plan:
    allowed = shortcuts.allowed(monitor, known.state, now)
    if allowed is None or is_outdated(known.state):
        return Plan(baseline=known.baseline, picture=not monitor.confirm)
    # Without confirming, nothing would catch a shortcut's mistake.
    if not monitor.confirm or known.state.failure:
        return Plan(WaitMode.SKIP_HANGING, allowed.profile, known.baseline, picture=not monitor.confirm)
    return Plan(allowed.wait_mode, allowed.profile, known.baseline, allowed.lean)


def decide(
    monitor: Monitor, known: PriorState, readings: Sequence[Reading], now: float, accept: bool = False
) -> Verdict | Plan:
    """A plan means: read again this way, and ask again with all the readings so far."""
    *earlier, reading = readings
    known = without_outdated_baselines(monitor, known, reading)
    allowed = known.state.shortcuts
    differs = bool(reading.failure or _differences(monitor, known, reading))
    in_full = Plan(baseline=known.baseline, picture=True)

    if differs and not accept and allowed and (broken := _broken_need(allowed.profile, reading)):
        is_symptom = reading.failure is None or reading.failure.reason in _CONTENT_FAILURES
        if is_symptom and _same_page(monitor, known):
            return _failed(monitor, known.state, readings, broken, now)
    if reading.failure:
        if is_shortcut(reading) and reading.failure.reason in _CONTENT_FAILURES:
            return in_full
        return _failed(monitor, known.state, readings, reading.failure, now)
    if is_shortcut(reading) and allowed and not shortcuts.missed_nothing(allowed.profile, reading):
        return in_full
    seen_before = any(not one.failure and _differences(monitor, known, one) for one in earlier)
    if differs and monitor.confirm and not seen_before:
        return replace(in_full, lean=reading.lean and not reading.shows_images)
    try:
        verdict = _succeeded(monitor, known, readings, now)
    except ReadError as error:
        return _failed(monitor, known.state, readings, error.failure, now)
    return replace(verdict, overturned=seen_before and not differs)


def _continuing(monitor: Monitor, state: State) -> list[str]:
    """The values whose baseline still applies."""
    return [name for name, kept in state.values.items() if monitor.baseline_digests.get(name) == kept.digest]


def _same_page(monitor: Monitor, known: PriorState) -> bool:
    return bool(_continuing(monitor, known.state))


def _differences(monitor: Monitor, known: PriorState, reading: Reading) -> list[str]:
    baseline = known.baseline or {}
    return [name for name in _continuing(monitor, known.state) if not same(baseline[name], reading.values[name])]


def _broken_need(profile: LoadProfile, reading: Reading) -> Failure | None:
    """The failure of a request that the baseline relied on, even if its version or query has moved on."""
    lost_families = set(map(family, profile.needs)) - set(map(family, reading.profile.needs))
    for key, failure in reading.broken.items():
        if key in profile.needs or family(key) in lost_families:
            advice = "The page is broken, not changed; `check --accept` takes it as it is."
            return replace(failure, message=f"{failure.message} {advice}")
    return None


def _failed(monitor: Monitor, state: State, readings: Sequence[Reading], failure: Failure, now: float) -> Verdict:
    failures, since = state.failures + 1, state.failing_since or now
    tell = failures >= monitor.fail_after and not state.failing_alerted
    after = replace(
        _counted(state, "failed", readings, now),
        failure=failure,
        failures=failures,
        failing_since=since,
        failing_alerted=state.failing_alerted or tell,
        retry_after=failure.seconds if isinstance(failure, SlowDown) else None,
    )
    alerts = (Alert("failing", failure=failure, failures=failures, failing_since=since),) if tell else ()
    return Verdict("failed", after, replace(readings[-1], values={}, failure=failure), alerts=alerts)


def _succeeded(monitor: Monitor, known: PriorState, readings: Sequence[Reading], now: float) -> Verdict:
    state, reading = known.state, readings[-1]
    continuing, changed = _continuing(monitor, state), _differences(monitor, known, reading)
    alerts, values = list[Alert](), dict[str, ValueState]()
    if state.failing_alerted:
        alerts.append(
            Alert("recovered", failure=state.failure, failures=state.failures, failing_since=state.failing_since)
        )
    for name, spec in monitor.values.items():
        new = reading.values[name]
        kept = state.values.get(name) or ValueState("", ConditionState(now))
        if known.baseline is not None and name in continuing:
            old, memory = known.baseline[name], kept.conditions
        else:
            # What was already true before an edit is no news after it.
            old, memory = new, ConditionState(now, met=kept.conditions.met)
        result = evaluate(spec.alert, memory, old, new, now)
        if result.fired:
            alerts.append(Alert("change", name, result.fired, old, new, result.moved_from))
        changes, changed_at = (kept.changes + 1, now) if name in changed else (kept.changes, kept.changed_at)
        alerted_at = now if result.fired and name in changed else kept.alerted_at
        values[name] = ValueState(
            monitor.baseline_digests[name],
            result.state,
            numbers(new),
            changes,
            changed_at,
            new is None,
            alerted_at,
            reading_version=READING_VERSION,
        )

    status: Status = "changed" if changed else "first" if len(continuing) < len(values) else "unchanged"
    after = replace(
        _counted(state, status, readings, now),
        values=values,
        shortcuts=_next_shortcuts(monitor, known, readings, now),
        succeeded_at=now,
        failure=None,
        failures=0,
        failing_since=None,
        failing_alerted=False,
        retry_after=None,
    )
    edited = tuple(name for name in values | state.values if name not in continuing) if state.values else ()
    return Verdict(status, after, reading, tuple(changed), edited, tuple(alerts))


def _counted(state: State, status: Status, readings: Sequence[Reading], now: float) -> State:
    checks = state.checks | {status: state.checks.get(status, 0) + 1}
    return replace(state, status=status, checked_at=now, seconds=sum(one.seconds for one in readings), checks=checks)


def _next_shortcuts(monitor: Monitor, known: PriorState, readings: Sequence[Reading], now: float) -> Shortcuts:
    first, last = readings[0], readings[-1]
    is_unchanged = not _differences(monitor, known, last)
    if known.state.shortcuts and _same_page(monitor, known) and is_unchanged:
        # The baseline stands, and so does its reliance on a request that happens to be failing.
        needs = last.profile.needs | known.state.shortcuts.profile.needs.intersection(last.broken)
        readings = [*readings[:-1], replace(last, profile=replace(last.profile, needs=needs))]
    first_was_wrong = bool(first.failure or (is_unchanged and _differences(monitor, known, first)))
    return shortcuts.after_check(monitor, known.state, readings, first_was_wrong, now)
