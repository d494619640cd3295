"""Why a check came out as it did. Every text in it is short, and has its secrets masked."""

from dataclasses import dataclass, field

NOT_KEPT = "This check has no explanation, as it was made by browserwatch 0.1.0, which kept none."


@dataclass(frozen=True, slots=True)
class ReadingNote:
    """One of the readings that a check took."""

    reason: str
    seconds: float
    # The start of each value, by its name. It is empty if the reading failed.
    values: dict[str, str] = field(default_factory=dict)
    failure: str = ""
    # For a reading without a browser, how the recorded inputs compared.
    inputs: str = ""


@dataclass(frozen=True, slots=True)
class InputNote:
    """One request whose answer was not the baseline's."""

    request: str
    difference: str
    # For JSON, the paths of the fields that differ.
    fields: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Explanation:
    conclusion: str = ""
    readings: tuple[ReadingNote, ...] = ()
    unsound: tuple[InputNote, ...] = ()
    differing: tuple[InputNote, ...] = ()
    # Uncaught errors that the baseline's page didn't throw.
    new_errors: tuple[str, ...] = ()
    # What was left out of the comparison as noise, by the name of its value.
    left_out: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # For a new history entry, the words that really came or went, by value, so that a diff can tell them from noise.
    # A value is missing if it was not compared, or if too much of it changed.
    changed_words: dict[str, tuple[str, ...]] = field(default_factory=dict)
