"""Carries the units of a baseline's numbers to the next reading."""

from browserwatch.model.monitor import Monitor
from browserwatch.model.state import State
from browserwatch.model.units import Units


def baseline_units(monitor: Monitor, state: State) -> dict[str, Units]:
    """Returns the units by the name of a value or field. An edited value starts a new baseline, so it has none."""
    digests = monitor.baseline_digests
    standing = State({name: kept for name, kept in state.values.items() if digests.get(name) == kept.digest})
    return {name: kept.units for name, kept in standing.values_and_fields.items() if kept.units}
