"""Keeps an upgrade from raising alerts when it changes how pages are read.

Each value's state records the version of the rules that its baseline was read by. If a baseline of an older version
reads differently now, and the newer rules could be the cause, it starts afresh as it would after an edit.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from browserwatch.checks.conditions import evaluate
from browserwatch.extract.conversion import measure_of
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.state import PriorState, State
from browserwatch.model.units import ChosenPrice, unit_of
from browserwatch.model.value_spec import ValueSpec
from browserwatch.model.values import Value, entries, same, show


def _altered_by_version_2(monitor: Monitor, spec: ValueSpec, old: Value, new: Value, reading: Reading) -> bool:
    """Version 2 changed what counts as a page's text, and how numbers, products and bytes are read."""
    is_page_text = monitor.engine == "browser" and not spec.reads_response
    if spec.type == "number" and (spec.select or spec.rows or spec.product or not is_page_text):
        return _number_altered_by_version_2(spec, old, new, is_page_text)
    # What a regex captures can be ASCII and still depend on how its surroundings were decoded.
    if spec.regex and reading.has_non_ascii_body:
        return True
    # Every encoding that could be read before agrees on ASCII.
    return is_page_text or not f"{spec.regex}{spec.json_path}{show(old)}{show(new)}".isascii()


def _number_altered_by_version_2(spec: ValueSpec, old: Value, new: Value, is_page_text: bool) -> bool:
    """Returns whether the same page could have given both values. An ordinary move in a price is not such a pair."""
    before, after = entries(old), entries(new)
    if before.keys() != after.keys() or (spec.product and spec.nth):
        return True
    for key, number in after.items():
        if (earlier := before[key]) == number:
            continue
        if not (isinstance(earlier, int | float) and isinstance(number, int | float) and earlier and number):
            # A placeholder, or a product's price of 0, has given way to what is really there.
            if is_page_text:
                return True
            continue
        # The baseline's unit is unknown, and neighbouring units are at least seven times apart.
        leap = 4 if measure_of(unit_of(number)) else 100
        is_leap = not 1 / leap < abs(number / earlier) < leap and (is_page_text or not spec.json_path or leap == 4)
        if is_leap or isinstance(number, ChosenPrice) or _is_same_figure(earlier, number):
            return True
    return False


def _is_same_figure(old: Value, new: Value) -> bool:
    """Returns whether two numbers could be one string that is read with another sign, separator or fraction."""
    one, other = (re.sub(r"\D", "", show(number)).strip("0") for number in (old, new))
    is_its_cents = isinstance(new, float) and round(abs(new) % 1 * 100) == old
    return is_its_cents or one.startswith(other) or other.startswith(one)


# To change how anything is read, add the next version here, with a test of which differences it could cause.
_ALTERED_BY: dict[int, Callable[[Monitor, ValueSpec, Value, Value, Reading], bool]] = {2: _altered_by_version_2}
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
        if not same(old, new) and any(altered(monitor, monitor.values[name], old, new, reading) for altered in newer):
            values[name] = replace(values[name], digest="")
            if (spec := monitor.values[name]).type == "number" or (spec.product and spec.nth):
                # A condition that holds only because another number or offer is read is no news either.
                already_met = evaluate(spec.alert, values[name].conditions, new, new, 0).state
                values[name] = replace(values[name], conditions=already_met)
    return replace(known, state=replace(known.state, values=values))


def restart_cause(before: State, after: State, restarted: tuple[str, ...]) -> str:
    """Returns `upgraded` if none of the values whose baselines were restarted was edited, and otherwise `edited`."""
    if before.settings_digest not in ("", after.settings_digest):
        return "edited"
    digests = [{name: value.digest for name, value in state.values.items()} for state in (before, after)]
    return "upgraded" if all(digests[0].get(name) == digests[1].get(name) for name in restarted) else "edited"
