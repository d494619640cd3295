"""Finds the baseline that a value's settings last had, and takes account of what has been reported since."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from browserwatch.checks.edits.silenced import as_text
from browserwatch.model.conditions import ConditionState
from browserwatch.model.state import RetiredBaseline, ValueState
from browserwatch.model.values import Value, lines, numbers, same

MAX_RETIRED, RETIRED_SECONDS = 10, 30 * 86400


@dataclass(frozen=True, slots=True)
class _Change:
    """How a value went from one edit to the next, and the state that it ended in."""

    old: Value
    new: Value
    state: ValueState


@dataclass(frozen=True, slots=True)
class Restored:
    """A value's earlier baseline, with the changes that other settings have reported under its name since."""

    source: RetiredBaseline
    value: Value
    state: ValueState
    reported: tuple[_Change, ...]

    def compared_with(self, new: Value) -> tuple[Value, ValueState]:
        """Returns the baseline and state for a reading of `new`, so that only what is still unreported differs."""
        if same(self.value, new):
            return self.value, self.state
        value = self.value
        for change in self.reported:
            value = _after(value, change, new)
        if self.reported and (same(self.reported[-1].new, new) or _explain(self.reported, self.value, new)):
            value = new
        if not self.reported or same(value, self.value):
            return self.value, self.state
        latest, conditions = self.reported[-1], self.state.conditions
        if same(value, latest.new):
            conditions = with_conditions_met(latest.state.conditions, conditions)
        return value, replace(self.state, conditions=conditions, numbers=numbers(value))


def recent(retired: Sequence[RetiredBaseline], now: float) -> list[RetiredBaseline]:
    """Returns the retired baselines that an undo can still go back to."""
    return [one for one in retired[-MAX_RETIRED:] if now - one.retired_at <= RETIRED_SECONDS]


def find(retired: Sequence[RetiredBaseline], name: str, digest: str, variant: str) -> Restored | None:
    """Returns the latest baseline that was read by these settings, under any name. `retired` is oldest first."""
    for index, source in reversed(list(enumerate(retired))):
        names = [one for one, state in source.states.items() if state.digest == digest]
        if names and source.variant in (variant, ""):
            then = name if name in names else names[0]
            changes = (_reported(then, *pair) for pair in pairwise(retired[index:]))
            return Restored(source, source.values[then], source.states[then], tuple(filter(None, changes)))
    return None


def with_conditions_met(state: ConditionState, earlier: ConditionState) -> ConditionState:
    """Returns the state, with what was last known of each lasting condition that it has not been following."""
    lost = (one for one in earlier.met if not any(one.condition.same_as(kept.condition) for kept in state.met))
    return replace(state, met=(*state.met, *lost))


def _reported(name: str, before: RetiredBaseline, after: RetiredBaseline) -> _Change | None:
    """Returns the value's change under the settings of `after`, unless other conditions kept quiet about it."""
    if name not in before.replaced_by or name not in after.values or same(before.replaced_by[name], after.values[name]):
        return None
    state = after.states[name]
    alerts = [one.settings.get("values", {}).get(name, {}).get("alert") for one in (before, after)]
    has_alerted = state.alerted_at is not None and state.alerted_at >= before.retired_at
    return (
        _Change(before.replaced_by[name], after.values[name], state) if has_alerted or alerts[0] == alerts[1] else None
    )


def _after(value: Value, change: _Change, new: Value) -> Value:
    """Returns the value with those parts of the change made to it that `new` has too."""
    if same(value, change.old):
        return change.new
    if isinstance(value, dict) and isinstance(new, dict):
        then, now = (one if isinstance(one, dict) else {} for one in (change.old, change.new))
        rows = {key: entry for key, entry in value.items() if key in new or key in now or key not in then}
        return rows | dict(now.items() & new.items() - then.items())
    if not isinstance(value, str | list) or type(value) is not type(new):
        return value
    gone = _only_in(change.old, change.new) & _only_in(value, new)
    came = _only_in(change.new, change.old) & _only_in(new, value)
    known = set(lines(value))
    # Each line that came goes after the nearest one before it that the baseline has too.
    following, previous = dict[str | None, list[str]](), None
    for line in lines(new):
        if came[line] > 0:
            came[line] -= 1
            following.setdefault(previous, []).append(line)
        elif line in known:
            previous = line
    result = following.pop(None, [])
    for line in lines(value):
        gone[line] -= 1
        result += [line] * (gone[line] < 0) + following.pop(line, [])
    return result if isinstance(value, list) else "\n".join(result) or value


def _explain(changes: Sequence[_Change], old: Value, new: Value) -> bool:
    """Returns whether the changes account for every word that differs, as when they were read as another type."""
    came, gone = Counter[str](), Counter[str]()
    for change in changes:
        came += _words(change.new) - _words(change.old)
        gone += _words(change.old) - _words(change.new)
    before, after = _words(old), _words(new)
    added, removed = after - before, before - after
    # In a single line, it is the new words that were the news, whichever words they were said to replace.
    is_replacement = len(lines(old)) == len(lines(new)) == 1 and removed.total() <= added.total()
    return before != after and added <= came and (removed <= gone or is_replacement)


def _words(value: Value) -> Counter[str]:
    return Counter(re.findall(r"\w+", as_text(value)))


def _only_in(one: Value, other: Value) -> Counter[str]:
    return Counter(lines(one)) - Counter(lines(other))
