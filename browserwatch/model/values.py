"""The types of a value that was read, and functions to compare, measure and show one."""

from typing import TypeAlias

Scalar: TypeAlias = bool | int | float | str | None
Value: TypeAlias = Scalar | list[str] | dict[str, Scalar]
Values: TypeAlias = dict[str, Value]


def same(one: Value, other: Value) -> bool:
    """Returns whether two values are equal, ignoring the order of a list or of rows."""
    if isinstance(one, list) and isinstance(other, list):
        return sorted(one) == sorted(other)
    return one == other


def same_values(one: Values, other: Values) -> bool:
    return one.keys() == other.keys() and all(same(value, other[name]) for name, value in one.items())


def entries(value: Value) -> dict[str, Scalar | list[str]]:
    """Returns a value's rows by key. A value without rows is returned under the empty key."""
    return dict(value) if isinstance(value, dict) else {"": value}


def numbers(value: Value) -> dict[str, float]:
    """Returns the number of each entry that has one. A list's number is its length."""
    return {
        key: float(len(entry) if isinstance(entry, list) else entry)
        for key, entry in entries(value).items()
        if entry is not None and not isinstance(entry, str)
    }


def show(value: Value) -> str:
    """Returns a value as text for people, such as 389 for 389.0."""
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
    """Returns a value's lines, items or rows as lines. Items and rows are sorted, so their order is no difference."""
    if isinstance(value, list):
        value = sorted(value)
    elif isinstance(value, dict):
        value = dict(sorted(value.items()))
    return [] if value is None else show(value).splitlines()
