"""Brings stored JSON documents from each released format to the next. Each function edits its document in place."""

from typing import Any


def state_from_1(state: dict[str, Any]) -> None:
    # This was only a cache of how the page loads, and the next check builds it again.
    state.pop("learnt", None)
    _rename(state, "failing_told", "failing_alerted")
    for value in state.get("values", {}).values():
        _rename(value, "recipe", "digest")
        _rename(value, "memory", "conditions")


def sign_in_from_1(sign_in: dict[str, Any]) -> None:
    _rename(sign_in, "recipe", "digest")


def _rename(document: dict[str, Any], old: str, new: str) -> None:
    if old in document:
        document[new] = document.pop(old)
