"""The types of a value that was read, and functions to compare, measure and show one."""

from typing import TypeAlias

Scalar: TypeAlias = bool | int | float | str | None
# A row's fields by name, and its address under `LINK`.
Row: TypeAlias = dict[str, Scalar]
Value: TypeAlias = Scalar | list[str] | dict[str, Scalar | Row]
Values: TypeAlias = dict[str, Value]

LINK = "link"


def same(one: Value, other: Value) -> bool:
    """Returns whether two values are equal, ignoring the order of a list or of rows, and the links of rows."""
    if isinstance(one, list) and isinstance(other, list):
        return sorted(one) == sorted(other)
    return one == other or (has_fields(one) and without_links(one) == without_links(other))


def same_values(one: Values, other: Values) -> bool:
    return one.keys() == other.keys() and all(same(value, other[name]) for name, value in one.items())


def has_fields(value: Value) -> bool:
    """Returns whether a value is made of rows that each hold fields. A value with no rows at all is not."""
    return isinstance(value, dict) and isinstance(next(iter(value.values()), None), dict)


def rows_of(value: Value) -> dict[str, Row]:
    """Returns a value's rows with fields, by key. Any other value has none."""
    return {key: row for key, row in entries(value).items() if isinstance(row, dict)}


def without_links(value: Value) -> Value:
    """Returns the part of a value that is compared."""
    if not has_fields(value):
        return value
    return {key: {name: cell for name, cell in row.items() if name != LINK} for key, row in rows_of(value).items()}


def field_names(value: Value) -> list[str]:
    """Returns the names of the fields that a value's rows hold. The link is not a field."""
    first = next(iter(value.values()), None) if isinstance(value, dict) else None
    return [name for name in first if name != LINK] if isinstance(first, dict) else []


def column(value: Value, field: str) -> dict[str, Scalar | Row]:
    """Returns one field of every row, by key. That is the shape of a value with rows and no fields."""
    return {key: row.get(field) for key, row in rows_of(value).items()}


def links_of(value: Value) -> dict[str, str]:
    """Returns the addresses of the rows that have one, by key."""
    return {key: link for key, link in column(value, LINK).items() if isinstance(link, str)}


def field_name(value_name: str, field: str) -> str:
    """Returns the name that a field has in alerts, metrics and CSV, such as `products.price`."""
    return f"{value_name}.{field}"


def with_columns(values: Values) -> Values:
    """Returns the values, each followed by the columns of its fields under their full names."""
    found: Values = {}
    for name, value in values.items():
        found[name] = value
        found |= {field_name(name, field): column(value, field) for field in field_names(value)}
    return found


def items(value: Value) -> list[str]:
    """Returns a value's row keys, or else its items or lines."""
    return list(value) if isinstance(value, list | dict) else lines(value)


def entries(value: Value) -> dict[str, Scalar | list[str] | Row]:
    """Returns a value's rows by key. A value without rows is returned under the empty key."""
    return dict(value) if isinstance(value, dict) else {"": value}


def numbers(value: Value) -> dict[str, float]:
    """Returns the number of each entry that has one. A list's number is its length."""
    return {
        key: float(len(entry) if isinstance(entry, list) else entry)
        for key, entry in entries(value).items()
        if entry is not None and not isinstance(entry, str | dict)
    }


def show(value: Value | Row) -> str:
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
        return "\n".join(show_row(key, entry) for key, entry in value.items())
    return str(value)


def show_row(key: str, entry: Scalar | Row) -> str:
    """Returns a row as text, such as "Kettle: 40" or "Kettle: price 40, stock In stock"."""
    if not isinstance(entry, dict):
        return f"{key}: {show(entry)}"
    cells = [f"{name} {show(cell)}".replace("\n", " ") for name, cell in entry.items() if name != LINK]
    if (link := entry.get(LINK)) and link != key:
        cells.append(show(link))
    return f"{key}: {', '.join(cells)}" if cells else key


def lines(value: Value) -> list[str]:
    """Returns a value's lines, items or rows as lines. Items and rows are sorted, so their order is no difference."""
    value = without_links(value)
    if isinstance(value, list):
        value = sorted(value)
    elif isinstance(value, dict):
        value = dict(sorted(value.items()))
    return [] if value is None else show(value).splitlines()
