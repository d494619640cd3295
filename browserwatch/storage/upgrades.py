"""Brings stored JSON documents from each released format to the next. Each function edits its document in place."""

from typing import Any


def state_from_1(state: dict[str, Any]) -> None:
    # This was only a cache of how the page loads, and the next check builds it again.
    state.pop("learnt", None)
    _rename(state, "failing_told", "failing_alerted")
    for value in state.get("values", {}).values():
        _rename(value, "recipe", "digest")
        _rename(value, "memory", "conditions")
        met = value["conditions"].get("met", {})
        value["conditions"]["met"] = [{"condition": _condition(label), "keys": keys} for label, keys in met.items()]


def notice_from_1(notice: dict[str, Any]) -> None:
    for alert in notice["alerts"]:
        alert["conditions"] = [_condition(label) for label in alert.get("conditions", ())]


def sign_in_from_1(sign_in: dict[str, Any]) -> None:
    _rename(sign_in, "recipe", "digest")


def _condition(label: str) -> dict[str, str]:
    """Format 1 kept a condition as its label, such as `below 400`."""
    kind, _, operand = label.partition(" ")
    # The label rounded the very shortest durations to 0s, which is not a valid one.
    return {"kind": kind, "operand": "1ms" if label == "unchanged_for 0s" else operand}


def _rename(document: dict[str, Any], old: str, new: str) -> None:
    if old in document:
        document[new] = document.pop(old)
