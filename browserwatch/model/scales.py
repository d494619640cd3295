"""Measures and compares a value in the way that its type asks for."""

from dataclasses import dataclass

from browserwatch.model.dates import parse_date, same_date
from browserwatch.model.value_types import ValueType
from browserwatch.model.values import Value, entries, numbers
from browserwatch.model.versions import version_order


@dataclass(frozen=True, slots=True)
class Scale:
    """A value's type and its monitor's time zone. Dates and versions are stored as text, so they need both."""

    type: ValueType = "text"
    timezone: str = "UTC"

    def numbers(self, value: Value) -> dict[str, float]:
        """Returns the number of each entry that has one. A date's is its Unix time."""
        if self.type != "date":
            return numbers(value)
        found = {}
        for key, entry in entries(value).items():
            try:
                found[key] = parse_date(str(entry), self.timezone).timestamp()
            except ValueError:  # it is null, masked, or from before the value was a date
                continue
        return found

    def versions(self, value: Value) -> dict[str, str]:
        """Returns each entry that is a version."""
        found = {}
        for key, entry in entries(value).items() if self.type == "version" else ():
            try:
                version_order(str(entry))
                found[key] = str(entry)
            except ValueError:
                continue
        return found

    def equals(self, text: str, typed: str) -> bool:
        """Returns whether a value's text is what the operand of `equals` names."""
        if self.type == "date":
            return same_date(text, typed, self.timezone)
        if self.versions(text):
            return version_order(text) == version_order(typed)
        return text == (typed.lower() if self.type == "checksum" else typed)
