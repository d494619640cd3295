"""Applies `defaults` to a monitor's keys."""

from typing import Any

from browserwatch.config.document import YamlList, YamlMapping

_OTHER_SCHEDULE = {"every": "cron", "cron": "every"}


def with_defaults(defaults: YamlMapping, own: YamlMapping) -> YamlMapping:
    """Returns a monitor's keys over the defaults: mappings merge, `exclude` and `ignore` append, others replace."""
    merged = _merged(defaults, own)
    for key, value in own.items():
        if (other := _OTHER_SCHEDULE.get(key)) and other not in own:
            merged.pop(other, None)
        if key not in defaults:
            continue
        if key in ("exclude", "ignore"):
            merged[key] = _joined((defaults[key], defaults.lines[key]), (value, own.lines[key]))
        elif key != "values" and isinstance(value, YamlMapping) and isinstance(defaults[key], YamlMapping):
            merged[key] = _merged(defaults[key], value)
    return merged


def _merged(under: YamlMapping, over: YamlMapping) -> YamlMapping:
    merged = YamlMapping()
    merged.update(under | over)
    merged.lines = under.lines | over.lines
    return merged


def _joined(*lists: tuple[Any, int]) -> YamlList:
    joined = YamlList()
    for given, line in lists:
        for index, item in enumerate(given if isinstance(given, YamlList) else [given]):
            joined.lines[len(joined)] = given.lines[index] if isinstance(given, YamlList) else line
            joined.append(item)
    return joined
