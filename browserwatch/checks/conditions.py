"""Evaluates a value's conditions against a new reading. Everything here is pure."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import assert_never

from browserwatch.model import limits, patterns
from browserwatch.model.conditions import Condition, ConditionState, MetCondition, NumberMarks
from browserwatch.model.durations import parse_duration
from browserwatch.model.text import normalise
from browserwatch.model.value_types import BOOLEAN_WORDS, parse_plain_number
from browserwatch.model.values import Scalar, Value, entries, lines, numbers, same, show


@dataclass(frozen=True, slots=True)
class Evaluation:
    """The conditions that fired, and the state to keep for the next check."""

    fired: tuple[Condition, ...]
    state: ConditionState
    # What the number was at its last alert, if `moves_by` fired on a value without rows.
    moved_from: float | None
    # The items or row keys that fired each condition.
    keys: tuple[tuple[str, ...], ...]


def evaluate(
    conditions: tuple[Condition, ...], state: ConditionState, old: Value, new: Value, now: float
) -> Evaluation:
    """Returns what a reading of `new` after `old` fires. On a first reading, pass `new` as `old` too."""
    changed = not same(old, new)
    since = now if changed else state.since
    fired, fired_keys, met = list[Condition](), set[str](), list[MetCondition]()
    named = list[tuple[str, ...]]()
    for condition in conditions:
        if not (changed or condition.traits.lasting):
            continue
        keys = _keys_meeting(condition, state.marks, old, new, now - since)
        if condition.traits.lasting:
            if not any(one.condition.same_as(condition) for one in met):
                met.append(MetCondition(condition, tuple(keys), _unmet_keys(condition, new, keys)))
            already = set(state.keys_meeting(condition))
            keys = [key for key in keys if key not in already]
        if keys:
            fired.append(condition)
            fired_keys.update(keys)
            named.append(tuple(filter(None, keys)) or _items_behind(condition, old, new))
    moved = "" in state.marks and any(condition.kind == "moves_by" for condition in fired)
    return Evaluation(
        tuple(fired),
        ConditionState(since, _next_marks(state.marks, new, fired_keys), tuple(met)),
        state.marks[""].alerted if moved else None,
        tuple(named),
    )


def _unmet_keys(condition: Condition, value: Value, met: list[str]) -> tuple[str, ...]:
    if not isinstance(value, dict) or condition.kind == "unchanged_for":
        return ()
    unmet = {key for key, entry in value.items() if entry is not None}.difference(met)
    return tuple(sorted(unmet)[: limits.EXPORTED_ROWS])


def _items_behind(condition: Condition, old: Value, new: Value) -> tuple[str, ...]:
    """Returns the items or row keys that made a condition true of a whole list or of all rows, in the page's order."""
    before, after = (Counter(list(one) if isinstance(one, list | dict) else ()) for one in (old, new))
    if condition.kind in ("contains", "matches"):
        return tuple(_keys_meeting(condition, {}, None, {item: item for item in after}, 0))
    came, went = tuple(after - before), tuple(before - after)
    return {"added": came, "removed": went, "change": came + went}.get(condition.kind, ())


def _next_marks(marks: dict[str, NumberMarks], new: Value, fired_keys: set[str]) -> dict[str, NumberMarks]:
    # A row that is gone is forgotten; a number that is null for now is not.
    kept = {key: marks[key] for key in entries(new).keys() & marks.keys()}
    for key, number in numbers(new).items():
        before = kept.get(key, NumberMarks(number, number, number, number))
        alerted = number if key in fired_keys else before.alerted
        kept[key] = NumberMarks(number, alerted, max(number, before.high), min(number, before.low))
    return kept


def _keys_meeting(
    condition: Condition, marks: dict[str, NumberMarks], old: Value, new: Value, unchanged_seconds: float
) -> list[str]:
    """Returns the row keys for which the condition is true. The empty key stands for the value as a whole."""
    operand = condition.operand

    def numbers_where(test: Callable[[float, NumberMarks], bool]) -> list[str]:
        return [key for key, number in numbers(new).items() if key in marks and test(number, marks[key])]

    match condition.kind:
        case "never":
            return []
        case "change":
            before, after = entries(old), entries(new)
            return [key for key in before | after if key not in before or key not in after or before[key] != after[key]]
        case "added":
            return [""] if _items(new) - _items(old) else []
        case "removed":
            return [""] if _items(old) - _items(new) else []
        case "increase":
            return numbers_where(lambda number, mark: number > mark.last)
        case "decrease":
            return numbers_where(lambda number, mark: number < mark.last)
        case "record_high":
            return numbers_where(lambda number, mark: number > mark.high)
        case "record_low":
            return numbers_where(lambda number, mark: number < mark.low)
        case "moves_by":
            return numbers_where(lambda number, mark: _moved_by(operand, mark.alerted, number))
        case "above":
            return [key for key, number in numbers(new).items() if number > float(operand)]
        case "below":
            return [key for key, number in numbers(new).items() if number < float(operand)]
        case "equals":
            return [key for key, entry in entries(new).items() if _equals(entry, operand)]
        case "contains":
            return _keys_containing(new, operand)
        case "lacks":
            return sorted(entries(new).keys() - _keys_containing(new, operand))
        case "matches":
            return [key for key, text in _texts(new).items() if patterns.matches(operand, text, 1)]
        case "unchanged_for":
            return [""] if unchanged_seconds >= parse_duration(operand) else []
        case _:
            assert_never(condition.kind)


def _items(value: Value) -> Counter[str]:
    """Counts a value's row keys, or else its items or lines."""
    return Counter(list(value) if isinstance(value, dict) else lines(value))


def _moved_by(amount: str, start: float, end: float) -> bool:
    # In decimals, so that 1.1 to 1.2 is a move of 0.1 exactly.
    origin, step = Decimal(repr(start)), parse_plain_number(amount.removesuffix("%"))
    move = abs(Decimal(repr(end)) - origin)
    return move > 0 and move >= (abs(origin) * step / 100 if amount.endswith("%") else step)


def _texts(value: Value) -> dict[str, str]:
    return {key: show(entry) for key, entry in entries(value).items() if entry is not None}


def _keys_containing(value: Value, wanted: str) -> list[str]:
    wanted = _folded(wanted)
    return [key for key, text in _texts(value).items() if wanted in _folded(text)]


def _folded(text: str) -> str:
    return normalise(text).replace("\n", " ").casefold()


def _equals(entry: Scalar | list[str], operand: str) -> bool:
    if isinstance(entry, bool):
        return entry == BOOLEAN_WORDS[operand.lower()]
    if isinstance(entry, int | float):
        return Decimal(repr(entry)) == parse_plain_number(operand)
    return entry is not None and show(entry) == normalise(operand)
