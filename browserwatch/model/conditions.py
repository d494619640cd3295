"""The conditions that make a value worth an alert, and the state kept for them.

To add a condition, add it to `ConditionKind` and `CONDITION_KINDS`. mypy then names the place in checks/conditions.py
that evaluates it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from browserwatch.model import patterns
from browserwatch.model.durations import format_duration, parse_duration
from browserwatch.model.value_types import VALUE_TYPES, ValueType, parse_plain_number
from browserwatch.model.values import Scalar, show

ConditionKind = Literal[
    "change",
    "never",
    "increase",
    "decrease",
    "record_high",
    "record_low",
    "added",
    "removed",
    "moves_by",
    "above",
    "below",
    "equals",
    "contains",
    "lacks",
    "matches",
    "unchanged_for",
]


@dataclass(frozen=True, slots=True)
class Operand:
    """What a condition that is written as a pair, such as `{below: 400}`, compares with."""

    # What an editor shows for the pair's key, and the web editor's placeholder.
    description: str
    example: str
    # Raises ValueError for an operand that is not valid.
    check: Callable[[str], object] = str
    # Returns the standard spelling of a valid operand.
    spell: Callable[[str], str] = str.rstrip


@dataclass(frozen=True, slots=True)
class KindTraits:
    """The facts about one kind of condition."""

    # Follows "Alert" in the web editor.
    label: str
    # Follows the change in an alert, with {} for the operand. It is empty where the change speaks for itself.
    phrase: str
    # A kind without one is written as a word, such as `increase`.
    operand: Operand | None = None
    needs_number: bool = field(kw_only=True)
    # It can stay true, and fires when it becomes true. Other kinds describe one change.
    lasting: bool = field(kw_only=True)


def _check_amount(typed: str) -> None:
    if parse_plain_number(typed.removesuffix("%")) <= 0:
        raise ValueError("`moves_by` needs an amount above zero, like 10 or 5%.")


def _spell_number(typed: str) -> str:
    return show(float(typed))


def _spell_duration(typed: str) -> str:
    return format_duration(parse_duration(typed))


# In the order in which the web editor offers them.
CONDITION_KINDS: Mapping[ConditionKind, KindTraits] = {
    "change": KindTraits("on any change", "", needs_number=False, lasting=False),
    "decrease": KindTraits("when it falls", "", needs_number=True, lasting=False),
    "increase": KindTraits("when it rises", "", needs_number=True, lasting=False),
    "below": KindTraits(
        "when below",
        "below {}",
        Operand("It falls below this number.", "400", parse_plain_number, _spell_number),
        needs_number=True,
        lasting=True,
    ),
    "above": KindTraits(
        "when above",
        "above {}",
        Operand("It rises above this number.", "400", parse_plain_number, _spell_number),
        needs_number=True,
        lasting=True,
    ),
    "moves_by": KindTraits(
        "when it moves by",
        "",
        Operand("It has moved this far since the last alert, like 10 or 5%.", "5%", _check_amount),
        needs_number=True,
        lasting=False,
    ),
    "record_low": KindTraits("on a record low", "a record low", needs_number=True, lasting=False),
    "record_high": KindTraits("on a record high", "a record high", needs_number=True, lasting=False),
    "equals": KindTraits(
        "when it equals", "", Operand("It becomes just this.", "In stock"), needs_number=False, lasting=True
    ),
    "contains": KindTraits(
        "when it contains",
        "contains “{}”",
        Operand("This text appears, in any letter case.", "In stock"),
        needs_number=False,
        lasting=True,
    ),
    "lacks": KindTraits(
        "when it lacks",
        "lacks “{}”",
        Operand("This text is gone, in any letter case.", "Sold out"),
        needs_number=False,
        lasting=True,
    ),
    "matches": KindTraits(
        "when it matches",
        "matches {}",
        Operand("This regex starts to match.", "a regex", patterns.compile_regex),
        needs_number=False,
        lasting=True,
    ),
    "added": KindTraits("on new lines", "", needs_number=False, lasting=False),
    "removed": KindTraits("on lost lines", "", needs_number=False, lasting=False),
    "unchanged_for": KindTraits(
        "if unchanged for",
        "unchanged for {}",
        Operand("It has stayed the same this long, like 7d.", "7d", parse_duration, _spell_duration),
        needs_number=False,
        lasting=True,
    ),
    "never": KindTraits("never", "", needs_number=False, lasting=False),
}
WORD_KINDS = tuple(kind for kind, traits in CONDITION_KINDS.items() if not traits.operand)
OPERANDS = {kind: traits.operand for kind, traits in CONDITION_KINDS.items() if traits.operand}


@dataclass(frozen=True, slots=True)
class Condition:
    """One entry of a value's `alert`. `parse_condition` makes one from what a user wrote."""

    kind: ConditionKind
    # What the value is compared with, as it was typed. It is empty for a condition that is written as a word.
    operand: str = ""

    @property
    def traits(self) -> KindTraits:
        return CONDITION_KINDS[self.kind]

    def must_suit(self, value_type: ValueType) -> None:
        """Raises ValueError if the condition could never hold for this type of value."""
        if self.traits.needs_number and not VALUE_TYPES[value_type].is_measurable:
            raise ValueError(f"`{self.kind}` compares numbers, but this value is {value_type}. Add `type: number`.")
        if self.kind == "equals":
            VALUE_TYPES[value_type].check_equals(self.operand)

    @property
    def shown_operand(self) -> str:
        """The operand in its standard spelling, so that 400.0 is 400 and 90m is 1h30m."""
        return self.traits.operand.spell(self.operand) if self.traits.operand else ""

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
    # The rows for which it was false, as many as metrics export.
    unmet_keys: tuple[str, ...] = ()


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
        if kind in OPERANDS:
            if not isinstance(operand, Scalar) or operand in (None, ""):
                raise ValueError(f"`{kind}` needs one thing to compare with. Put quotes around text with # or [.")
            OPERANDS[kind].check(show(operand))
            return Condition(kind, show(operand))
        written = kind
    raise ValueError(
        f"{written!r} is not a condition. Use one of {', '.join(WORD_KINDS)}, "
        f"or a pair such as {{below: 400}} with one of {', '.join(OPERANDS)}."
    )


# The type of a configuration field that holds a condition.
WrittenCondition = Annotated[Condition, BeforeValidator(parse_condition)]
