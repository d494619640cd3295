"""Validates monitors and receivers that arrive through the web. `${NAME}` is plain text in them."""

import json
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from browserwatch.config.document import MOST_NESTING, Items, Mapping, parse
from browserwatch.config.explain import explain
from browserwatch.config.problems import Invalid
from browserwatch.core.accounts import Refusal
from browserwatch.core.monitor import Monitor
from browserwatch.core.reach import Reach
from browserwatch.core.receivers import Receiver

M = TypeVar("M", bound=BaseModel)
Written = dict[str, Any]

MOST_CHARACTERS = 100_000
_MOST_PARTS, _MOST_PROBLEMS = 5_000, 20
_NOT_FOR_THE_WEB = {
    "name": "`name` is not a key here. Did you mean `title`?",
    "reach": "`reach` is not a key here. Remove it.",
    "login": "`login` names a sign-in in monitors.yaml, which only its monitors may use. Sign in with `steps`.",
}


@dataclass
class _Room:
    """It is counted down as settings are walked, since YAML aliases make a short text into a huge tree."""

    parts: int = _MOST_PARTS
    characters: int = MOST_CHARACTERS

    def take(self, node: Any, depth: int) -> None:
        self.parts -= 1
        self.characters -= len(node) if isinstance(node, str) else sum(map(len, node)) if isinstance(node, dict) else 0
        if self.parts < 0 or self.characters < 0 or depth > MOST_NESTING:
            limits = f"{MOST_CHARACTERS:,} characters, {_MOST_PARTS:,} parts or {MOST_NESTING} levels"
            raise Refusal("too_large", f"The settings have over {limits}. Trim them.")


def monitor_from(key: str, written: Written, timezone: str, reach: Reach | None) -> Monitor:
    if problems := [problem for name, problem in _NOT_FOR_THE_WEB.items() if name in written]:
        raise Refusal("invalid", *problems)
    if reach and written.get("proxy"):
        raise Refusal("forbidden", "Only an administrator's monitor may have a `proxy`. Remove it.")
    return _validated(Monitor, {"timezone": timezone, **written, "name": key, "reach": reach})


def receiver_from(written: Written) -> Receiver:
    return _validated(Receiver, written)


def checked_size(written: Written) -> Written:
    """A plain copy, which can be stored and is small enough to walk."""
    try:
        encoded = json.dumps(_located(written, _Room(), 0), ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        raise Refusal("invalid", "The settings hold half a character or a number that is not finite.") from None
    return dict(json.loads(encoded))


def from_yaml(text: str) -> Written:
    try:
        written = parse(text)
    except Invalid as invalid:
        raise Refusal("invalid", *(f"Line {one.line}: {one.message}" for one in invalid.problems)) from None
    if not isinstance(written, Mapping):
        raise Refusal("invalid", "Write one monitor's keys as `key: value` lines, starting with `url: https://…`.")
    return checked_size(written)


def _validated(model: type[M], written: Written) -> M:
    given = _located(written, _Room(), 0)
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problems = list(dict.fromkeys(problem.message for problem in explain(error, model, given, 0)))
        raise Refusal("invalid", *problems[:_MOST_PROBLEMS] or ["The settings have the wrong shape."]) from None


def _located(node: Any, room: _Room, depth: int) -> Any:
    """In the types that the file is parsed into, which `explain` follows to name a key."""
    room.take(node, depth)
    if isinstance(node, dict):
        mapping = Mapping()
        mapping.update({key: _located(value, room, depth + 1) for key, value in node.items()})
        mapping.lines = dict.fromkeys(mapping, 0)
        return mapping
    if isinstance(node, list):
        items = Items()
        items.extend(_located(item, room, depth + 1) for item in node)
        items.lines = dict.fromkeys(range(len(items)), 0)
        return items
    return node
