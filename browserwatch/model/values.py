"""What a reading yields for one named value, and the views of it that rules and people need."""

from typing import TypeAlias

Scalar: TypeAlias = bool | int | float | str | None
Value: TypeAlias = Scalar | list[str] | dict[str, Scalar]
Values: TypeAlias = dict[str, Value]


def same(one: Value, other: Value) -> bool:
    """The order of a list or of rows is no difference."""
    if isinstance(one, list) and isinstance(other, list):
        return sorted(one) == sorted(other)
    return one == other


def same_values(one: Values, other: Values) -> bool:
    return one.keys() == other.keys() and all(same(value, other[name]) for name, value in one.items())


def entries(value: Value) -> dict[str, Scalar | list[str]]:
    """Rows by their keys; anything else under the empty key."""
    return dict(value) if isinstance(value, dict) else {"": value}


def numbers(value: Value) -> dict[str, float]:
    """The entries that can be measured. A list measures its length."""
    return {
        key: float(len(entry) if isinstance(entry, list) else entry)
        for key, entry in entries(value).items()
        if entry is not None and not isinstance(entry, str)
    }


def show(value: Value) -> str:
    """As text for people: 389, not 389.0."""
    if value is None:
        return "(none)"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, list):
        return "\n".join(value)
    if isinstance(value, dict):
        return "\n".join(f"{key}: {show(entry)}" for key, entry in value.items())
    return str(value)


def lines(value: Value) -> list[str]:
    """One line per line, item or row, in an order that only a real difference disturbs."""
    if isinstance(value, list):
        value = sorted(value)
    elif isinstance(value, dict):
        value = dict(sorted(value.items()))
    return [] if value is None else show(value).splitlines()
