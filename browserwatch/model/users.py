"""Users, their access rules, and the error that refuses a request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from browserwatch.model.errors import UserError
from browserwatch.model.identity import FILE, Identity

# In place of an owner's name, this asks for every owner. No user may have this name.
EVERYONE = "all"
MIN_PASSWORD, MAX_PASSWORD = 10, 200

RequestErrorCode = Literal["invalid", "unauthorized", "forbidden", "not_found", "conflict", "too_large", "rate_limited"]


class RequestError(UserError):
    """Refuses a web or API request. Each problem is a sentence that names a cause and its fix."""

    def __init__(self, code: RequestErrorCode, *problems: str, retry_after: float = 0) -> None:
        super().__init__(" ".join(problems))
        self.code, self.problems, self.retry_after = code, problems, retry_after


@dataclass(frozen=True, slots=True)
class User:
    """An account on the web pages and the API."""

    id: int
    name: str
    admin: bool
    created_at: float
    # The digest of the session, token or link that the user was authenticated by, if any.
    credential: str | None = field(default=None, compare=False, repr=False)

    def must_be_admin(self) -> None:
        if not self.admin:
            raise RequestError("forbidden", "Only an administrator may do this. Ask one.")

    def owners(self, asked: str | None) -> Sequence[str] | None:
        """Returns the owners whose monitors or receivers a list shows, or None for all.

        Raises RequestError if an ordinary user asks for another owner.
        """
        if not asked:
            return (self.name, FILE) if self.admin else (self.name,)
        if asked != self.name:
            self.must_be_admin()
        return None if asked == EVERYONE else (asked,)

    def must_see(self, noun: str, asked: Identity, found: Identity | None) -> None:
        """Raises RequestError unless what was asked for was found and the user may see it.

        Another user's monitor or receiver gets the same answer as one that doesn't exist.
        """
        if found != asked or not (self.admin or asked.owner == self.name):
            raise RequestError("not_found", f"There is no such {noun}. It may have been deleted.")


@dataclass(frozen=True, slots=True)
class Token:
    """An API token, without its secret."""

    id: int
    name: str
    created_at: float
    used_at: float | None


def must_be_editable(identity: Identity) -> None:
    """Raises RequestError for a monitor or receiver that monitors.yaml defines."""
    if identity.owner == FILE:
        raise RequestError("conflict", "This comes from monitors.yaml and is read-only here. Edit the file instead.")


def checked_name(name: str) -> str:
    """Returns the name of a user, monitor or receiver if it is safe in a URL, or raises RequestError."""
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
