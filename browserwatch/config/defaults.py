"""Lays a monitor over `defaults`: mappings merge, `exclude` and `ignore` append, and all else replaces."""

from typing import Any

from browserwatch.config.document import Items, Mapping

_OTHER_SCHEDULE = {"every": "cron", "cron": "every"}


def with_defaults(defaults: Mapping, own: Mapping) -> Mapping:
    merged = _merged(defaults, own)
    for key, value in own.items():
        if (other := _OTHER_SCHEDULE.get(key)) and other not in own:
            merged.pop(other, None)
        if key not in defaults:
            continue
        if key in ("exclude", "ignore"):
            merged[key] = _joined((defaults[key], defaults.lines[key]), (value, own.lines[key]))
        elif key != "values" and isinstance(value, Mapping) and isinstance(defaults[key], Mapping):
            merged[key] = _merged(defaults[key], value)
    return merged


def _merged(under: Mapping, over: Mapping) -> Mapping:
    merged = Mapping()
    merged.update(under | over)
    merged.lines = under.lines | over.lines
    return merged


def _joined(*lists: tuple[Any, int]) -> Items:
    joined = Items()
    for given, line in lists:
        for index, item in enumerate(given if isinstance(given, Items) else [given]):
            joined.lines[len(joined)] = given.lines[index] if isinstance(given, Items) else line
            joined.append(item)
    return joined
