"""Lets a value that was only renamed carry on with its baseline, its condition state and its history."""

from dataclasses import replace

from browserwatch.model.monitor import Monitor
from browserwatch.model.renames import Rename
from browserwatch.model.state import PriorState, ValueState
from browserwatch.model.value_spec import ValueSpec

# Each is stored with every check. History from before the oldest that is kept shows the names that it had then.
MAX_RENAMES = 100


def follow_renames(monitor: Monitor, prior: PriorState) -> PriorState:
    """Returns the prior state under the monitor's present names, with the rename recorded in it."""
    state = prior.state
    if prior.baseline is None or not (names := _find_renames(monitor, state.values)):
        return prior
    rename = Rename(prior.baseline_id, names)
    renamed = replace(state, values=rename.apply(state.values), renames=(*state.renames, rename)[-MAX_RENAMES:])
    return replace(prior, state=renamed, baseline=rename.apply(prior.baseline))


def _find_renames(monitor: Monitor, stored: dict[str, ValueState]) -> dict[str, str]:
    """Returns new names by old, for each stored value whose definition has left its name and appeared under another."""
    unclaimed: dict[str, list[str]] = {}
    for name, value in stored.items():
        digest = Monitor.value_digest_in(value.digest)
        if name not in monitor.values or monitor.values[name].baseline_digest != digest:
            unclaimed.setdefault(digest, []).append(name)
    names = {}
    for name, spec in monitor.values.items() if unclaimed else ():
        continues = name in stored and Monitor.value_digest_in(stored[name].digest) == spec.baseline_digest
        if not continues and (candidates := unclaimed.get(spec.baseline_digest)):
            # Values that differ only in `alert` have one digest, and are told apart by their conditions.
            old = min(candidates, key=lambda one: _differing_conditions(spec, stored[one]))
            candidates.remove(old)
            names[old] = name
    return names


def _differing_conditions(spec: ValueSpec, stored: ValueState) -> int:
    lasting = {condition.label for condition in spec.alert if condition.traits.lasting}
    return len(lasting ^ {met.condition.label for met in stored.conditions.met})
