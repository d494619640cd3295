"""Puts the news in an alert into one line. Every receiver, the log and the terminal use these words."""

import re
from collections import Counter

from browserwatch.model.alerts import Alert, Notice
from browserwatch.model.conditions import Condition
from browserwatch.model.durations import format_duration
from browserwatch.model.text import counted, one_line
from browserwatch.model.units import Units, with_unit
from browserwatch.model.values import LINK, Row, Scalar, Value, lines, numbers, same, show

_MAX_NAME, _MAX_QUOTE, _MAX_ERROR = 100, 60, 300
_CHECKSUM = re.compile("[0-9a-f]{128}")


def describe(notice: Notice) -> list[str]:
    """Returns one headline per alert, such as "Espresso: price 429 → 389 (−9.3%)"."""
    return [f"{title(notice)}: {news(alert, notice.at)}" for alert in notice.alerts]


def title(notice: Notice) -> str:
    return one_line(notice.title or notice.monitor, _MAX_NAME)


def news(alert: Alert, at: float, quoting: bool = True) -> str:
    """Returns a headline without the title. Without `quoting`, it holds nothing that came from the page."""
    if alert.kind == "failing":
        why = f". {one_line(alert.failure.message, _MAX_ERROR)}" if alert.failure and quoting else ""
        if alert.is_about_the_service:
            return f"has stopped watching{why}"
        return f"can't be read ({counted(alert.failures, 'failed check')}){why}"
    if alert.is_about_the_service:
        return f"is watching again, after {format_duration(max(0, round(at - (alert.failing_since or at))))}"
    if alert.kind == "recovered":
        lasted = "" if alert.failing_since is None else f" in {format_duration(max(0, at - alert.failing_since))}"
        return f"works again, after {counted(alert.failures, 'failed check')}{lasted}"
    old, new = alert.fired_part
    name, unchanged = one_line(alert.value or "value", _MAX_NAME), same(old, new)
    if not quoting:
        what = "met its condition" if unchanged else "changed"
    else:
        what = _describe_state(new, alert.units) if unchanged else _describe_change(old, new, alert.units)
    return ", ".join([f"{name} {what}", *filter(None, (_describe_condition(one, alert) for one in alert.conditions))])


def needs_diff(alert: Alert) -> bool:
    """Returns whether there is more to the change than its headline says."""
    return not same(*alert.fired_part) and not (_is_short(alert.old) and _is_short(alert.new))


def percent(old: Value, new: Value) -> float | None:
    """Returns how far a number moved, in percent, or None if it was 0 or is not a number."""
    if isinstance(old, bool) or isinstance(new, bool):
        return None
    if isinstance(old, int | float) and isinstance(new, int | float) and old:
        return (new - old) / abs(old) * 100
    return None


def _is_short(value: Value | Row) -> bool:
    if isinstance(value, str):
        return len(value) <= _MAX_QUOTE and "\n" not in value
    return not isinstance(value, list | dict)


def _quote(value: Value | Row, unit: str = "") -> str:
    return f"“{one_line(value, _MAX_QUOTE)}”" if isinstance(value, str) else with_unit(value, unit)


def _noun(value: Value) -> str:
    return "row" if isinstance(value, dict) else "item" if isinstance(value, list) else "line"


def _describe_state(value: Value, units: Units) -> str:
    if _is_short(value):
        return f"is {_quote(value, units.get('', ''))}"
    if isinstance(value, dict) and len(value) == 1 and _is_short(value[key := next(iter(value))]):
        return f"{_quote(key)} is {_quote(value[key], units.get(key, ''))}"
    return f"has {counted(len(lines(value)), _noun(value))}"


def _describe_change(old: Value, new: Value, units: Units) -> str:
    if all(isinstance(one, str) and _CHECKSUM.fullmatch(one) for one in (old, new)):
        return f"changed (SHA-512 {show(old)[:8]}… → {show(new)[:8]}…)"
    if _is_short(old) and _is_short(new):
        return _describe_move(old, new, units.get("", ""))
    if isinstance(old, dict) and isinstance(new, dict):
        return _describe_rows(old, new, units)
    before, after = Counter(lines(old)), Counter(lines(new))
    added, removed = list((after - before).elements()), list((before - after).elements())
    if len(added) == len(removed) == 1 and _is_short(removed[0]) and _is_short(added[0]):
        return _describe_move(removed[0], added[0])
    return _describe_counts(_noun(new), added, removed, [])


def _describe_rows(old: dict[str, Scalar | Row], new: dict[str, Scalar | Row], units: Units) -> str:
    added, removed = [key for key in new if key not in old], [key for key in old if key not in new]
    edited = [key for key in new if key in old and not same({key: old[key]}, {key: new[key]})]
    if len(edited) == 1 and not added and not removed:
        key, what = edited[0], ""
        before, after = old[key], new[key]
        if isinstance(before, dict) and isinstance(after, dict):
            field, *others = (
                name
                for name in after | before
                if name != LINK and (name not in before or name not in after or before[name] != after[name])
            )
            before, after, what = (before, after, "") if others else (before.get(field), after.get(field), f"{field} ")
        if not (isinstance(before, dict) or isinstance(after, dict)) and _is_short(before) and _is_short(after):
            return f"{_quote(key)} {what}{_describe_move(before, after, units.get(key, ''))}"
    return _describe_counts("row", added, removed, edited)


def _describe_counts(noun: str, added: list[str], removed: list[str], edited: list[str]) -> str:
    if len(added) + len(removed) == 1 and not edited:
        return f"gained {_quote(added[0])}" if added else f"lost {_quote(removed[0])}"
    groups = {"edited": edited, "added": added, "removed": removed}
    counts = [f"{counted(len(group), noun)} {verb}" for verb, group in groups.items() if group]
    return f"changed ({', '.join(counts) or 'in a new order'})"


def _describe_move(old: Value, new: Value, unit: str = "") -> str:
    share = _signed_percent(old, new)
    return f"{_quote(old, unit)} → {_quote(new, unit)}" + (f" ({share})" if share else "")


def _signed_percent(old: Value, new: Value) -> str:
    """Returns a text such as "+5%", or "" for a move so small that it would read as 0%."""
    share = percent(old, new) or 0
    digits = f"{abs(share):,.{1 if abs(share) >= 0.1 else 2}f}".rstrip("0").removesuffix(".")
    return "" if digits == "0" else f"{'−' if share < 0 else '+'}{digits}%"


def _describe_condition(condition: Condition, alert: Alert) -> str:
    """Returns why the alert fired, or "" if the change itself makes that plain."""
    if condition.traits.measures_a_move and alert.moved_from is not None:
        key = "".join(alert.keys_of(condition))
        old, new = numbers(alert.old).get(key), numbers(alert.new).get(key)
        if alert.moved_from != old:
            return f"{_signed_percent(alert.moved_from, new) or 'moved'} since {show(alert.moved_from)}"
    return condition.traits.phrase.format(one_line(condition.shown_operand, _MAX_QUOTE))
