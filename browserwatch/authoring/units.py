"""Chooses the `unit` to write for a value that is being added."""

from browserwatch.model.units import unit_of
from browserwatch.model.values import Value


def unit_to_write(value: Value) -> str:
    """Returns the unit of a number that has just been read, or the empty string if none should be written."""
    unit = unit_of(value)
    # A lone m may be minutes, which only a later reading such as `1h 5m` can show.
    return unit if unit not in ("", "m") else ""
