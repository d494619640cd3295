"""The conditions that make a value worth an alert, and the state kept for them. checks/conditions.py evaluates them."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator

from browserwatch.model import patterns
from browserwatch.model.durations import format_duration, parse_duration
from browserwatch.model.values import Scalar, show

# Describes one change, and is written as a word: `increase`.
WordKind = Literal["change", "never", "increase", "decrease", "record_high", "record_low", "added", "removed"]
# Describes one change, and is written with an amount: `{moves_by: 5%}`.
MoveKind = Literal["moves_by"]
# Can stay true, and fires when it becomes true: `{below: 400}`.
LastingKind = Literal["above", "below", "equals", "contains", "lacks", "matches", "unchanged_for"]
Kind = Literal[WordKind, MoveKind, LastingKind]

WORD_KINDS: tuple[WordKind, ...] = get_args(WordKind)
PAIR_KINDS: tuple[Kind, ...] = (*get_args(MoveKind), *get_args(LastingKind))
_NUMERIC_KINDS = ("increase", "decrease", "record_high", "record_low", "moves_by", "above", "below")
BOOLEAN_WORDS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True, slots=True)
class Condition:
    """One entry of a value's `alert`. `parse_condition` makes one from what a user wrote."""

    kind: Kind
    # What the value is compared with, as it was typed. It is empty for a condition that is written as a word.
    operand: str = ""

    def must_suit(self, value_type: str) -> None:
        """Raises ValueError if the condition could never hold for this type of value."""
        if self.kind in _NUMERIC_KINDS and value_type == "text":
            raise ValueError(f"`{self.kind}` compares numbers, but this value is text. Add `type: number`.")
        if self.kind == "equals" and value_type in ("number", "count"):
            parse_plain_number(self.operand)
        if self.kind == "equals" and value_type == "exists" and self.operand.lower() not in BOOLEAN_WORDS:
            raise ValueError("An `exists` value is true or false. Write {equals: true} or {equals: false}.")

    @property
    def lasting(self) -> bool:
        """Whether it can stay true, as opposed to describing one change."""
        return self.kind in get_args(LastingKind)

    @property
    def shown_operand(self) -> str:
        """The operand in its standard spelling, so that 400.0 is 400 and 90m is 1h30m."""
        if self.kind in ("above", "below"):
            return show(float(self.operand))
        if self.kind == "unchanged_for":
            return format_duration(parse_duration(self.operand))
        return self.operand.rstrip()

    @property
    def label(self) -> str:
        """The condition's name in webhooks and metrics, such as `below 400`. It is for output only."""
        return f"{self.kind} {self.shown_operand}".strip()

    def same_as(self, other: "Condition") -> bool:
        """Returns whether the two differ at most in how their operands are spelled."""
        return (self.kind, self.shown_operand) == (other.kind, other.shown_operand)


@dataclass(frozen=True, slots=True)
class NumberMarks:
    """One number's latest reading, its reading at the last alert, and its records."""

    last: float
    alerted: float
    high: float
    low: float


@dataclass(frozen=True, slots=True)
class MetCondition:
    """A lasting condition, and the row keys for which it was true at the latest reading. There may be none."""

    condition: Condition
    keys: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ConditionState:
    """What is kept between checks to evaluate one value's conditions. A value without rows has the empty row key."""

    # When the value last changed.
    since: float
    marks: dict[str, NumberMarks] = field(default_factory=dict)
    met: tuple[MetCondition, ...] = ()

    def keys_meeting(self, condition: Condition) -> tuple[str, ...]:
        """Returns the row keys for which a lasting condition was true at the latest reading."""
        return next((one.keys for one in self.met if one.condition.same_as(condition)), ())


def parse_condition(written: Any) -> Condition:
    """Returns the condition that a word (`increase`) or a pair (`{below: 400}`) stands for, or raises ValueError."""
    if isinstance(written, Condition):
        return written
    for word in WORD_KINDS:
        if isinstance(written, str) and written.lower() == word:
            return Condition(word)
    if isinstance(written, dict) and len(written) > 1:
        raise ValueError("Give each condition its own list item, like [{below: 400}, {above: 900}].")
    if isinstance(written, dict) and written:
        [(kind, operand)] = written.items()
        if kind in PAIR_KINDS:
            if not isinstance(operand, Scalar) or operand in (None, ""):
                raise ValueError(f"`{kind}` needs one thing to compare with. Put quotes around text with # or [.")
            _check_operand(kind, show(operand))
            return Condition(kind, show(operand))
        written = kind
    raise ValueError(
        f"{written!r} is not a condition. Use one of {', '.join(WORD_KINDS)}, "
        f"or a pair such as {{below: 400}} with one of {', '.join(PAIR_KINDS)}."
    )


# The type of a configuration field that holds a condition.
WrittenCondition = Annotated[Condition, BeforeValidator(parse_condition)]


def _check_operand(kind: Kind, operand: str) -> None:
    if kind in ("above", "below"):
        parse_plain_number(operand)
    elif kind == "moves_by" and parse_plain_number(operand.removesuffix("%")) <= 0:
        raise ValueError("`moves_by` needs an amount above zero, like 10 or 5%.")
    elif kind == "matches":
        patterns.compile_regex(operand)
    elif kind == "unchanged_for":
        parse_duration(operand)


def parse_plain_number(typed: str) -> Decimal:
    """Returns a number that was typed as digits with a dot for decimals, or raises ValueError."""
    try:
        if (number := Decimal(typed)).is_finite():
            return number
    except ArithmeticError:
        pass
    raise ValueError(f"{typed!r} is not a plain number. Write digits with a dot for decimals, like 1299.5.")
