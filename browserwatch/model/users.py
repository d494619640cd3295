"""Users, what is theirs, and why a request of theirs is turned down."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Literal

from browserwatch.model.errors import UserError

# These stand where a user's name would: the owner of what monitors.yaml defines, and every owner at once.
FILE, EVERYONE = "file", "all"
MIN_PASSWORD, MAX_PASSWORD = 10, 200

Code = Literal["invalid", "unauthorized", "forbidden", "not_found", "conflict", "too_large", "rate_limited"]


class RequestError(UserError):
    """Each problem is a sentence that names a cause and its fix."""

    def __init__(self, code: Code, *problems: str, retry_after: float = 0) -> None:
        super().__init__(" ".join(problems))
        self.code, self.problems, self.retry_after = code, problems, retry_after


@dataclass(frozen=True, slots=True)
class User:
    id: int
    name: str
    admin: bool
    created_at: float

    def must_be_admin(self) -> None:
        if not self.admin:
            raise RequestError("forbidden", "Only an administrator may do this. Ask one.")

    def owners(self, asked: str | None) -> Sequence[str] | None:
        """Whose things a list shows. None is everyone's."""
        if not asked:
            return (self.name, FILE) if self.admin else (self.name,)
        if asked != self.name:
            self.must_be_admin()
        return None if asked == EVERYONE else (asked,)

    def key_of(self, noun: str, owner: str, name: str, existing: Container[str]) -> str:
        """What is another's gets the same answer as what doesn't exist."""
        key = qualified(owner, name)
        if not (self.admin or owner == self.name) or owner_of(key) != owner or key not in existing:
            raise RequestError("not_found", f"There is no such {noun}. It may have been deleted.")
        return key


@dataclass(frozen=True, slots=True)
class Token:
    """An API token, without its secret."""

    id: int
    name: str
    created_at: float
    used_at: float | None


def qualified(owner: str, name: str) -> str:
    """The name in history, metrics and alerts. Names in the file hold no slash, so none can clash with a user's."""
    return name if owner == FILE else f"{owner}/{name}"


def owner_of(key: str) -> str:
    owner, slash, _ = key.partition("/")
    return owner if slash else FILE


def name_of(key: str) -> str:
    return key.rpartition("/")[2]


def must_be_editable(key: str) -> None:
    if owner_of(key) == FILE:
        raise RequestError("conflict", "This comes from monitors.yaml and is read-only here. Edit the file instead.")


def checked_name(name: str) -> str:
    """Of a user, or of a user's monitor or receiver. It goes into addresses as it is."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,63}", name):
        raise RequestError(
            "invalid",
            "A name is up to 64 small letters, digits, dots, dashes and _, and starts with a letter or digit.",
        )
    return name


def checked_user_name(name: str) -> str:
    if name in (FILE, EVERYONE):
        raise RequestError("invalid", f"The name `{name}` has a meaning of its own here. Choose another.")
    return checked_name(name)


def checked_password(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise RequestError("invalid", f"Choose a password of {MIN_PASSWORD} to {MAX_PASSWORD} characters.")
    return password
