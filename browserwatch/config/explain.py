"""Turns pydantic's validation errors into plain messages, each with the line that it is about."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from browserwatch.config.document import YamlList, YamlMapping
from browserwatch.config.problems import Problem
from browserwatch.model.keys import models_in
from browserwatch.model.monitor import INTERNAL_KEYS

_MAPPING = "must be a mapping: `key: value` lines, indented under it, each with a space after the colon."
_EXPECTED = {
    "string_type": "must be text. Put quotes around it if it starts with [ or {, or holds a colon and a space.",
    "string_pattern_mismatch": "must be HTML that starts with a tag.",
    "dict_type": _MAPPING,
    "tuple_type": "must be a list: lines that each start with a dash.",
    "too_short": "is empty. Give it at least one entry, or remove it.",
    "bool_parsing": "must be true or false.",
    "bool_type": "must be true or false.",
    "int_parsing": "must be a whole number.",
    "int_type": "must be a whole number.",
}
# Other tools' names for our keys. They are spelled too differently for `nearest` to find.
_OTHER_NAMES = {
    "every": ("interval", "frequency", "period", "schedule"),
    "select": ("css", "xpath"),
    "choose": ("select",),
    "fill": ("type", "input"),
}
_APPRISE_SERVICES = frozenset(
    [
        "bark",
        "discord",
        "gchat",
        "google_chat",
        "googlechat",
        "gotify",
        "homeassistant",
        "ifttt",
        "jira",
        "matrix",
        "mattermost",
        "mastodon",
        "mqtt",
        "msteams",
        "ntfy",
        "opsgenie",
        "pagerduty",
        "pushbullet",
        "pushover",
        "rocketchat",
        "signal",
        "sms",
        "sns",
        "teams",
        "telegram",
        "twilio",
        "webex",
        "whatsapp",
        "zulip",
    ]
)


def nearest(word: str, valid: Sequence[str]) -> str:
    """Returns a sentence that suggests the closest valid word, or else lists the valid ones."""
    if close := get_close_matches(word.lower().replace("-", "_"), valid, 1, 0.6):
        return f"Did you mean `{close[0]}`?"
    return f"Use one of: {', '.join(valid[:40])}." if valid else "None is defined."


def explain(
    error: ValidationError, model: type[BaseModel], given: Any, line: int, also: Sequence[str] = ()
) -> list[Problem]:
    """Returns a problem for each error.

    `line` is where `given` starts. `also` names valid top-level keys that the model doesn't know.
    """
    complaints = error.errors(include_url=False)
    has_unknown_key = {one["loc"][:-1] for one in complaints if one["type"] == "extra_forbidden"}
    problems = []
    for complaint in complaints:
        if complaint["type"] == "missing" and complaint["loc"][:-1] in has_unknown_key:
            continue  # it is probably the misspelt one
        if _is_other_alternative(complaint) or _follows_from_another(complaint, complaints):
            continue
        path, at = _locate(given, complaint["loc"], line)
        holder = path if complaint["type"] == "model_type" else path[:-1]
        problems.append(Problem(at, _message(complaint, path, _valid_keys(model, holder) + list(also) * (not holder))))
    return problems


def _is_other_alternative(complaint: ErrorDetails) -> bool:
    """Returns whether an error is only about the form that wasn't meant, where either text or a mapping is valid."""
    loc, is_mapping = complaint["loc"], isinstance(complaint["input"], dict)
    in_union = (
        len(loc) >= 2
        and isinstance(loc[-2], int)
        and (loc[-1] in ("str", "HtmlChunk", "IgnoredPattern") or "[" in str(loc[-1]))
    )
    return in_union and (complaint["type"] == "model_type" or (complaint["type"] == "string_type" and is_mapping))


def _follows_from_another(complaint: ErrorDetails, complaints: list[ErrorDetails]) -> bool:
    """Returns whether a list is too short only because its entries were refused."""
    return complaint["type"] == "too_short" and bool(complaint["input"]) and len(complaints) > 1


def _locate(given: Any, loc: Sequence[str | int], line: int) -> tuple[list[str], int]:
    """Returns the keys that lead to an error, without the names that pydantic adds, and the line of the last."""
    path, node = [], given
    for part in loc:
        if isinstance(node, YamlMapping | YamlList) and part in node.lines:
            line, node = node.lines[part], node[part]  # type: ignore[index]
            path += [part] if isinstance(part, str) else []
    return path, line


def _message(complaint: ErrorDetails, path: list[str], valid: list[str]) -> str:
    kind, key = complaint["type"], f"`{path[-1]}`" if path else "This"
    if kind == "extra_forbidden":
        if "apprise" in valid and path[-1].lower() in _APPRISE_SERVICES:
            return f"{key} is not a key here. Apprise sends to it: write `apprise: URL`, with its Apprise URL."
        meant = (name for name in valid if path[-1].lower() in _OTHER_NAMES.get(name, ()))
        return f"{key} is not a key here. {nearest(next(meant, path[-1]), valid)}"
    if kind == "missing":
        return f"`{complaint['loc'][-1]}` is missing. Add it."
    if complaint["input"] is None:
        return f"{key} has no value. Give it one, or remove it."
    if kind == "model_type":
        return f"{key} {_MAPPING} Its keys are: {', '.join(valid)}."
    if kind == "value_error":
        return (f"{key}: " if path else "") + str(complaint["ctx"]["error"])
    return f"{key} {_EXPECTED.get(kind) or complaint['msg'].replace('Input should', 'must') + '.'}"


def _valid_keys(model: type[BaseModel], path: list[str]) -> list[str]:
    for key in path:
        if key in model.model_fields:
            model = next(models_in(model.model_fields[key].annotation), model)
    return [field.alias or name for name, field in model.model_fields.items() if name not in INTERNAL_KEYS]
