"""Validates monitors and receivers that arrive through the web. `${NAME}` is plain text in them."""

import json
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from browserwatch.config.document import MAX_NESTING, Items, Mapping, parse
from browserwatch.config.explain import explain
from browserwatch.config.problems import Invalid
from browserwatch.model.address_policy import AddressPolicy
from browserwatch.model.identity import Identity
from browserwatch.model.monitor import INTERNAL_KEYS, Monitor
from browserwatch.model.users import RequestError
from browserwatch.notify.receivers import Receiver

M = TypeVar("M", bound=BaseModel)
Written = dict[str, Any]

MAX_CHARACTERS = 100_000
_MAX_PARTS, _MAX_PROBLEMS = 5_000, 20
_NOT_FOR_THE_WEB = {
    **{key: f"`{key}` is not a key here. Remove it." for key in sorted(INTERNAL_KEYS)},
    "name": "`name` is not a key here. Did you mean `title`?",
    "login": "`login` names a sign-in in monitors.yaml, which only its monitors may use. Sign in with `steps`.",
}


@dataclass
class _Room:
    """It is counted down as settings are walked, since YAML aliases make a short text into a huge tree."""

    parts: int = _MAX_PARTS
    characters: int = MAX_CHARACTERS

    def take(self, node: Any, depth: int) -> None:
        self.parts -= 1
        self.characters -= len(node) if isinstance(node, str) else sum(map(len, node)) if isinstance(node, dict) else 0
        if self.parts < 0 or self.characters < 0 or depth > MAX_NESTING:
            limits = f"{MAX_CHARACTERS:,} characters, {_MAX_PARTS:,} parts or {MAX_NESTING} levels"
            raise RequestError("too_large", f"The settings have over {limits}. Trim them.")


def monitor_from(identity: Identity, written: Written, timezone: str, address_policy: AddressPolicy | None) -> Monitor:
    if problems := [problem for name, problem in _NOT_FOR_THE_WEB.items() if name in written]:
        raise RequestError("invalid", *problems)
    if address_policy and written.get("proxy"):
        raise RequestError("forbidden", "Only an administrator's monitor may have a `proxy`. Remove it.")
    internal = {"name": identity.qualified, "owner": identity.owner, "address_policy": address_policy}
    return _validated(Monitor, {"timezone": timezone, **written, **internal})


def receiver_from(written: Written) -> Receiver:
    return _validated(Receiver, written)


def checked_size(written: Written) -> Written:
    """A plain copy, which can be stored and is small enough to walk."""
    try:
        encoded = json.dumps(_located(written, _Room(), 0), ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        raise RequestError("invalid", "The settings hold half a character or a number that is not finite.") from None
    return dict(json.loads(encoded))


def from_yaml(text: str) -> Written:
    try:
        written = parse(text)
    except Invalid as invalid:
        raise RequestError("invalid", *(f"Line {one.line}: {one.message}" for one in invalid.problems)) from None
    if not isinstance(written, Mapping):
        raise RequestError("invalid", "Write one monitor's keys as `key: value` lines, starting with `url: https://…`.")
    return checked_size(written)


def _validated(model: type[M], written: Written) -> M:
    given = _located(written, _Room(), 0)
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problems = list(dict.fromkeys(problem.message for problem in explain(error, model, given, 0)))
        raise RequestError("invalid", *problems[:_MAX_PROBLEMS] or ["The settings have the wrong shape."]) from None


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
