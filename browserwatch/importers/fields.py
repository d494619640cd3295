"""Reads another tool's settings so that none can be dropped unseen: what is never asked for gets a note."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, TypeVar

from browserwatch.model.fields import as_list
from browserwatch.model.values import show

T = TypeVar("T")

_SWITCHES = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_MAX_SECONDS = 1e9


class Fields:
    """Keys are matched in any letter case. Notes name keys and never values, which may be secret."""

    def __init__(self, given: Any, notes: list[str], within: str = "") -> None:
        self._notes, self._within = notes, within
        self._left: dict[str, tuple[str, Any]] = {}
        if not isinstance(given, dict):
            if not is_blank(given):
                notes.append(f"`{within}` was left out: it is not a mapping.")
            return
        for key, value in given.items():
            if _plain(key) in self._left:
                notes.append(f"{self._named(key)} is given twice. The last one was taken.")
            self._left[_plain(key)] = key, value

    def __contains__(self, key: str) -> bool:
        return not is_blank(self._left.get(_plain(key), ("", None))[1])

    def take(self, key: str) -> Any:
        return self._left.pop(_plain(key), ("", None))[1]

    def text(self, key: str) -> str:
        value = self.take(key)
        if isinstance(value, dict | list):
            return self._misshapen(key, value, "text", "")
        return "" if value is None else show(value)

    def word(self, key: str) -> str:
        """A keyword, however it was typed."""
        return keyword(self.text(key))

    def texts(self, key: str) -> list[str]:
        items = [item for item in as_list(self.take(key)) if item is not None]
        if any(isinstance(item, dict | list) for item in items):
            return self._misshapen(key, items, "a list of texts", [])
        return [text for text in map(show, items) if text.strip()]

    def mapping(self, key: str) -> dict[str, str]:
        value = self.take(key)
        if not isinstance(value, dict) or any(isinstance(item, dict | list) for item in value.values()):
            return self._misshapen(key, value, "a mapping of texts", {})
        return {name: "" if item is None else show(item) for name, item in value.items()}

    def flag(self, key: str, default: bool = False) -> bool:
        text = self.word(key)
        return _SWITCHES[text] if text in _SWITCHES else self._misshapen(key, text, "true or false", default)

    def number(self, key: str) -> float | None:
        """Never negative, and never absurdly large."""
        text = self.text(key).strip()
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        return number if 0 <= number <= _MAX_SECONDS else self._misshapen(key, text, "a number in range", None)

    def nested(self, key: str) -> "Fields":
        return Fields(self.take(key), self._notes, key)

    def discard(self, keys: Iterable[str]) -> None:
        """For what has no bearing on which changes are noticed, such as a tool's own bookkeeping."""
        for key in keys:
            self.take(key)

    def finish(self, advice: dict[str, str] | None = None) -> None:
        """Notes each setting that is in force but was not asked for."""
        reasons = {_plain(key): reason for key, reason in (advice or {}).items()}
        for plain, (key, value) in self._left.items():
            if not is_blank(value):
                self._notes.append(f"{self._named(key)} was left out: {reasons.get(plain, 'it has no counterpart.')}")
        self._left.clear()

    def _misshapen(self, key: str, value: Any, expected: str, instead: T) -> T:
        if not is_blank(value):
            self._notes.append(f"{self._named(key)} was left out: it is not {expected}.")
        return instead

    def _named(self, key: str) -> str:
        return f"`{key}` of `{self._within}`" if self._within else f"`{key}`"


def keyword(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().lower().removesuffix(".")


def is_blank(value: Any) -> bool:
    return not value or (isinstance(value, str) and value.strip().lower() in ("", "false"))


def _plain(key: str) -> str:
    return re.sub(r"(?<=.)[\s_-]", "", key.strip()).lower()
