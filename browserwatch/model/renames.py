"""Renamed values. History is stored under the names of its time, and is given the present names when it is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Rename:
    """The values that were renamed in one edit. checks/renames.py finds them."""

    # The id of the latest history entry that has the old names.
    last_entry_id: int
    # The new names, by the old.
    names: dict[str, str]

    def apply(self, by_name: Mapping[str, T]) -> dict[str, T]:
        """Returns the mapping under the new names. A value whose name was given to another becomes `NAME (earlier)`."""
        renamed, new_names = {}, set(self.names.values())
        for name, item in by_name.items():
            if name in self.names:
                name = self.names[name]
            elif name in new_names:
                while name in by_name or name in new_names or name in renamed:
                    name += " (earlier)"
            renamed[name] = item
        return renamed


def with_present_names(by_name: dict[str, T], entry_id: int, renames: Iterable[Rename]) -> dict[str, T]:
    """Returns a history entry's values under the names that they have now. `renames` must be oldest first."""
    for rename in renames:
        if entry_id <= rename.last_entry_id:
            by_name = rename.apply(by_name)
    return by_name
