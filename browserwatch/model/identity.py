"""Who owns a monitor or a receiver, and what it is called."""

from dataclasses import dataclass
from typing import Self

# The owner of everything that monitors.yaml defines. No user may have this name.
FILE = "file"


@dataclass(frozen=True, slots=True, order=True)
class Identity:
    """The owner of a monitor or receiver, which is a user's name or `FILE`, and its name among that owner's."""

    owner: str
    name: str

    @property
    def qualified(self) -> str:
        """Its identifier in history, metrics and alerts: `owner/name`, or the bare name for the file's.

        Names in the file hold no slash, so none can clash with a user's.
        """
        return self.name if self.owner == FILE else f"{self.owner}/{self.name}"

    @classmethod
    def parse(cls, qualified: str) -> Self:
        """Returns the identity behind a qualified name. Use it only for stored rows, which hold nothing else."""
        owner, slash, name = qualified.partition("/")
        return cls(owner, name) if slash else cls(FILE, qualified)
