"""Keeps an upgrade from raising alerts when it changes how pages are read.

Each value's state records the version of the rules that its baseline was read by. If a baseline of an older version
reads differently now, and the newer rules could be the cause, it starts afresh as it would after an edit.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.state import PriorState, State
from browserwatch.model.value_spec import ValueSpec
from browserwatch.model.values import Value, same, show


def _altered_by_version_2(monitor: Monitor, spec: ValueSpec, old: Value, new: Value) -> bool:
    """Version 2 changed what counts as a page's text, and how numbers, products and bytes are read."""
    if monitor.engine == "browser" and not spec.reads_response:
        return True
    if spec.type == "number" and spec.json_path and not spec.regex:
        return _is_same_figure(old, new)
    # Every encoding that could be read before agrees on ASCII.
    return spec.type == "number" or not f"{spec.regex}{spec.json_path}{show(old)}{show(new)}".isascii()


def _is_same_figure(old: Value, new: Value) -> bool:
    """Returns whether two numbers could be one string that is read with another sign, separator or fraction."""
    one, other = (re.sub(r"\D", "", show(number)).strip("0") for number in (old, new))
    return old != 0 and new != 0 and (one.startswith(other) or other.startswith(one))


# To change how anything is read, add the next version here, with a test of which differences it could cause.
_ALTERED_BY: dict[int, Callable[[Monitor, ValueSpec, Value, Value], bool]] = {2: _altered_by_version_2}
READING_VERSION = max(_ALTERED_BY)


def is_outdated(state: State) -> bool:
    """Returns whether any baseline was read by older rules, so that nothing may stand in for reading the page."""
    return any(value.reading_version < READING_VERSION for value in state.values.values())


def without_outdated_baselines(monitor: Monitor, known: PriorState, reading: Reading) -> PriorState:
    """Returns the prior state, less each baseline whose difference from the reading may be due to an upgrade."""
    if reading.failure or known.baseline is None or not is_outdated(known.state):
        return known
    values = dict(known.state.values)
    for name in values.keys() & monitor.values.keys():
        old, new = known.baseline[name], reading.values[name]
        newer = (altered for version, altered in _ALTERED_BY.items() if version > values[name].reading_version)
        if not same(old, new) and any(altered(monitor, monitor.values[name], old, new) for altered in newer):
            values[name] = replace(values[name], digest="")
    return replace(known, state=replace(known.state, values=values))


def restart_cause(before: State, after: State, restarted: tuple[str, ...]) -> str:
    """Returns `upgraded` if none of the values whose baselines were restarted was edited, and otherwise `edited`."""
    digests = [{name: value.digest for name, value in state.values.items()} for state in (before, after)]
    return "upgraded" if all(digests[0].get(name) == digests[1].get(name) for name in restarted) else "edited"
