"""Validates monitors and receivers that arrive through the web. `${NAME}` is plain text in them."""

import json
from collections.abc import Iterator
from itertools import count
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

MOST_BYTES = 100_000
_MOST_PARTS, _MOST_PROBLEMS = 5_000, 20
_NOT_FOR_THE_WEB = {
    "name": "`name` is not a key here. Did you mean `title`?",
    "reach": "`reach` is not a key here. Remove it.",
    "login": "`login` names a sign-in in monitors.yaml, which only its monitors may use. Sign in with `steps`.",
}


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
    copy: Written = _located(written, count(), 0)
    try:
        size = len(json.dumps(copy, ensure_ascii=False, allow_nan=False).encode())
    except ValueError:
        raise Refusal("invalid", "The settings hold half a character or a number that is not finite.") from None
    if size > MOST_BYTES:
        raise Refusal("too_large", f"The settings are over {MOST_BYTES // 1000} kB. Shorten them.")
    return copy


def from_yaml(text: str) -> Written:
    try:
        written = parse(text)
    except Invalid as invalid:
        raise Refusal("invalid", *(f"Line {one.line}: {one.message}" for one in invalid.problems)) from None
    if not isinstance(written, Mapping):
        raise Refusal("invalid", "Write one monitor's keys as `key: value` lines, starting with `url: https://…`.")
    return checked_size(written)


def _validated(model: type[M], written: Written) -> M:
    given = _located(written, count(), 0)
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problems = list(dict.fromkeys(problem.message for problem in explain(error, model, given, 0)))
        raise Refusal("invalid", *problems[:_MOST_PROBLEMS] or ["The settings have the wrong shape."]) from None


def _located(node: Any, parts: Iterator[int], depth: int) -> Any:
    """In the types that the file is parsed into, which `explain` follows to name a key."""
    if next(parts) > _MOST_PARTS or depth > MOST_NESTING:
        raise Refusal("too_large", f"The settings have over {_MOST_PARTS:,} parts, or are nested too deep. Trim them.")
    if isinstance(node, dict):
        mapping = Mapping()
        mapping.update({key: _located(value, parts, depth + 1) for key, value in node.items()})
        mapping.lines = dict.fromkeys(mapping, 0)
        return mapping
    if isinstance(node, list):
        items = Items()
        items.extend(_located(item, parts, depth + 1) for item in node)
        items.lines = dict.fromkeys(range(len(items)), 0)
        return items
    return node
