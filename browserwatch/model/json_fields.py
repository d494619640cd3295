"""Walks JSON documents by the paths of their fields. It keeps a stack, as a document may be deeply nested."""

import hashlib
import json
from collections.abc import Collection, Iterator
from typing import Any

# Stands for a field that a document doesn't have.
ABSENT: Any = ...
_MAX_PATH = 300


def parse(body: bytes) -> Any:
    """Parses JSON as leniently as a page's script would. Raises ValueError or RecursionError."""
    return json.loads(body.decode("utf-8-sig", "replace"), strict=False)


def differing_fields(old: Any, new: Any) -> Iterator[tuple[str, Any, Any]]:
    """Yields each JSONPath at which two documents differ, with what each has there."""
    stack = [("$", old, new)]
    while stack:
        path, then, now = stack.pop()
        if isinstance(then, dict) and isinstance(now, dict):
            stack += [(_child(path, key), then.get(key, ABSENT), now.get(key, ABSENT)) for key in reversed(then | now)]
        elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
            stack += [(_child(path, index), then[index], now[index]) for index in reversed(range(len(now)))]
        elif then != now or isinstance(then, bool) != isinstance(now, bool):
            yield path, then, now


def digest_without(document: Any, paths: Collection[str]) -> str:
    """Returns a digest of all of a document but the fields at those paths, which may also be absent."""
    digest, stack = hashlib.sha256(), [("$", document)]
    while stack:
        path, node = stack.pop()
        if path in paths:
            continue
        is_nested = isinstance(node, dict | list)
        digest.update(ascii((path, type(node).__name__ if is_nested else node)).encode())
        if is_nested:
            children = node.items() if isinstance(node, dict) else enumerate(node)
            stack += [(_child(path, key), child) for key, child in children]
    return digest.hexdigest()


def _child(path: str, key: str | int) -> str:
    return (f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}")[:_MAX_PATH]
