"""Carries the units of a baseline's numbers to the next reading."""

from browserwatch.model.monitor import Monitor
from browserwatch.model.state import State
from browserwatch.model.units import Units


def baseline_units(monitor: Monitor, state: State) -> dict[str, Units]:
    """Returns the units by value name. An edited value starts a new baseline, so it has none."""
    digests = monitor.baseline_digests
    return {name: kept.units for name, kept in state.values.items() if kept.units and digests.get(name) == kept.digest}
