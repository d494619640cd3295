"""What an importer makes of a file, before it is named and validated."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from browserwatch.model.durations import parse_duration
from browserwatch.model.values import Values

_DEFAULT_TIMEOUT, _MAX_TIMEOUT = 30, 3600


class Untranslatable(Exception):
    """Says why something has no counterpart here."""


@dataclass
class Draft:
    # How the file calls it, for notes: "line 4", or its name.
    origin: str
    name: str = ""
    keys: dict[str, Any] = field(default_factory=dict)
    # The entries of `receivers` that it alerts, or None if the file doesn't say.
    receivers: list[dict[str, Any]] | None = None
    baseline: Values | None = None
    notes: list[str] = field(default_factory=list)
    # Why it is not imported at all.
    refusal: str | None = None

    @contextmanager
    def whole(self) -> Iterator[None]:
        """Around what the monitor would be wrong without."""
        try:
            yield
        except Untranslatable as reason:
            self.refusal = str(reason)

    @contextmanager
    def part(self, what: str) -> Iterator[None]:
        """Around what the monitor can do without."""
        try:
            yield
        except Untranslatable as reason:
            self.notes.append(f"{what} was left out: {reason}")

    def add(self, key: str, *items: Any) -> None:
        if items:
            self.keys.setdefault(key, []).extend(items)

    def set_headers(self, headers: dict[str, str]) -> None:
        """Two headers have keys of their own, which a browser heeds on every request."""
        for name, value in headers.items():
            if name.lower() == "user-agent":
                self.keys["user_agent"] = value
            elif name.lower() == "cookie":
                pairs = (cookie.strip().partition("=") for cookie in value.split(";") if cookie.strip())
                self.keys.setdefault("cookies", {}).update({cookie: text for cookie, _, text in pairs})
            else:
                self.keys.setdefault("headers", {})[name] = value

    def pause(self, seconds: float) -> None:
        """A fixed wait, which the deadline must leave room for."""
        self.add("steps", {"script": f"await new Promise((done) => setTimeout(done, {seconds * 1000:.0f}))"})
        needed = seconds + parse_duration(self.keys.get("timeout", _DEFAULT_TIMEOUT))
        self.keys["timeout"] = duration(min(needed, _MAX_TIMEOUT))


@dataclass
class Source:
    tool: str
    drafts: list[Draft]
    # About the file as a whole.
    notes: list[str] = field(default_factory=list)


def duration(seconds: float) -> str:
    """To the millisecond, and in one unit."""
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds % length == 0:
            return f"{seconds // length:.0f}{unit}"
    return f"{max(seconds, 0.001):.3f}".rstrip("0").rstrip(".") + "s"
