"""When a value is worth an alert."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, Self, get_args

from pydantic import model_validator

from browserwatch.model import patterns
from browserwatch.model.durations import format_duration, parse_duration
from browserwatch.model.fields import Model
from browserwatch.model.text import normalise
from browserwatch.model.values import Scalar, Value, entries, lines, numbers, same, show

Plain = Literal["change", "never", "increase", "decrease", "record_high", "record_low", "added", "removed"]
Lasting = Literal["above", "below", "equals", "contains", "lacks", "matches", "unchanged_for"]
_PLAIN, _LASTING = get_args(Plain), get_args(Lasting)
_NUMERIC = ("increase", "decrease", "record_high", "record_low", "moves_by", "above", "below")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Condition(Model):
    """Written as a word (`increase`) or as a pair (`{below: 400}`)."""

    kind: Literal[Plain, Lasting, "moves_by"]
    operand: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_word_or_pair(cls, given: Any) -> Any:
        if isinstance(given, str) and given.lower() in _PLAIN:
            return {"kind": given.lower()}
        if isinstance(given, dict) and len(given) > 1:
            raise ValueError("Give each condition its own list item, like [{below: 400}, {above: 900}].")
        if isinstance(given, dict) and given:
            [(kind, operand)] = given.items()
            if kind in (*_LASTING, "moves_by"):
                if not isinstance(operand, Scalar) or operand in (None, ""):
                    raise ValueError(f"`{kind}` needs one thing to compare with. Put quotes around text with # or [.")
                return {"kind": kind, "operand": show(operand)}
            given = kind
        raise ValueError(
            f"{given!r} is not a condition. Use one of {', '.join(_PLAIN)}, "
            f"or a pair such as {{below: 400}} with one of moves_by, {', '.join(_LASTING)}."
        )

    @model_validator(mode="after")
    def _operand_fits(self) -> Self:
        if self.kind in ("above", "below"):
            _number(self.operand)
        elif self.kind == "moves_by" and _number(self.operand.removesuffix("%")) <= 0:
            raise ValueError("`moves_by` needs an amount above zero, like 10 or 5%.")
        elif self.kind == "matches":
            patterns.compile_regex(self.operand)
        elif self.kind == "unchanged_for":
            parse_duration(self.operand)
        return self

    def must_suit(self, value_type: str) -> None:
        """Refuses a condition that could never hold for this type of value."""
        if self.kind in _NUMERIC and value_type == "text":
            raise ValueError(f"`{self.kind}` compares numbers, but this value is text. Add `type: number`.")
        if self.kind == "equals" and value_type in ("number", "count"):
            _number(self.operand)
        if self.kind == "equals" and value_type == "exists" and self.operand.lower() not in _TRUTHS:
            raise ValueError("An `exists` value is true or false. Write {equals: true} or {equals: false}.")

    @property
    def lasting(self) -> bool:
        """Whether it can stay true, as opposed to describing one change."""
        return self.kind in _LASTING

    @property
    def label(self) -> str:
        if self.kind in ("above", "below"):
            return f"{self.kind} {show(float(self.operand))}"
        if self.kind == "unchanged_for":
            return f"{self.kind} {format_duration(parse_duration(self.operand))}"
        return f"{self.kind} {self.operand}".strip()


@dataclass(frozen=True, slots=True)
class NumberMarks:
    """What conditions remember about one number."""

    last: float
    alerted: float
    high: float
    low: float


@dataclass(frozen=True, slots=True)
class ConditionState:
    """What conditions remember about one value. Keys are those of its rows, or the empty one."""

    since: float
    marks: dict[str, NumberMarks] = field(default_factory=dict)
    met: dict[str, list[str]] = field(default_factory=dict)


def judge(
    conditions: tuple[Condition, ...], memory: ConditionState, old: Value, new: Value, now: float
) -> tuple[list[str], ConditionState]:
    """The labels of the conditions that fire, and what to remember. On a first reading, `old` is `new`."""
    changed, measured = not same(old, new), numbers(new)
    since = now if changed else memory.since
    fired, alerted_keys, met = [], set[str](), {}
    for condition in conditions:
        if condition.lasting:
            met[condition.label] = _holding(condition, new, now - since)
            keys = set(met[condition.label]).difference(memory.met.get(condition.label, ()))
        else:
            keys = _moved(condition, memory.marks, old, new) if changed else set()
        if keys:
            fired.append(condition.label)
            alerted_keys |= keys
    # A row that is gone is forgotten; a number that is null for now is not.
    marks = {key: memory.marks[key] for key in entries(new).keys() & memory.marks.keys()}
    for key, number in measured.items():
        before = marks.get(key, NumberMarks(number, number, number, number))
        alerted = number if key in alerted_keys else before.alerted
        marks[key] = NumberMarks(number, alerted, max(number, before.high), min(number, before.low))
    return fired, ConditionState(since, marks, met)


def _moved(condition: Condition, marks: dict[str, NumberMarks], old: Value, new: Value) -> set[str]:
    """The keys for which a change meets the condition."""
    match condition.kind:
        case "never":
            return set()
        case "change":
            before, after = entries(old), entries(new)
            return {key for key in before | after if key not in before or key not in after or before[key] != after[key]}
        case "added":
            return {""} if _parts(new) - _parts(old) else set()
        case "removed":
            return {""} if _parts(old) - _parts(new) else set()
    return {key for key, number in numbers(new).items() if key in marks and _passes(condition, marks[key], number)}


def _parts(value: Value) -> Counter[str]:
    return Counter(list(value) if isinstance(value, dict) else lines(value))


def _passes(condition: Condition, marks: NumberMarks, number: float) -> bool:
    match condition.kind:
        case "increase":
            return number > marks.last
        case "decrease":
            return number < marks.last
        case "record_high":
            return number > marks.high
        case "record_low":
            return number < marks.low
    # In decimals, so that 1.1 to 1.2 is a move of 0.1 exactly.
    start, step = Decimal(repr(marks.alerted)), _number(condition.operand.removesuffix("%"))
    move = abs(Decimal(repr(number)) - start)
    return move > 0 and move >= (abs(start) * step / 100 if condition.operand.endswith("%") else step)


def _holding(condition: Condition, value: Value, steady_for: float) -> list[str]:
    """The keys for which a lasting condition is true."""
    operand = condition.operand
    match condition.kind:
        case "above":
            return [key for key, number in numbers(value).items() if number > float(operand)]
        case "below":
            return [key for key, number in numbers(value).items() if number < float(operand)]
        case "unchanged_for":
            return [""] if steady_for >= parse_duration(operand) else []
        case "equals":
            return [key for key, entry in entries(value).items() if _equals(entry, operand)]
    texts = {key: show(entry) for key, entry in entries(value).items() if entry is not None}
    if condition.kind == "matches":
        return [key for key, text in texts.items() if patterns.matches(operand, text, 1)]
    wanted = _folded(operand)
    containing = [key for key, text in texts.items() if wanted in _folded(text)]
    if condition.kind == "contains":
        return containing
    return sorted(entries(value).keys() - containing)


def _folded(text: str) -> str:
    return normalise(text).replace("\n", " ").casefold()


def _equals(entry: Scalar | list[str], operand: str) -> bool:
    if isinstance(entry, bool):
        return entry == _TRUTHS[operand.lower()]
    if isinstance(entry, int | float):
        return Decimal(repr(entry)) == _number(operand)
    return entry is not None and show(entry) == normalise(operand)


def _number(typed: str) -> Decimal:
    try:
        if (number := Decimal(typed)).is_finite():
            return number
    except ArithmeticError:
        pass
    raise ValueError(f"{typed!r} is not a plain number. Write digits with a dot for decimals, like 1299.5.")
