"""Finds and fills in the `{{ … }}` placeholders in a monitor's keys.

Each placeholder is an expression by itself. The text between them is never read as a template, since addresses and
scripts are full of `{%` and `{#`.
"""

import re
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from pydantic import BaseModel

from browserwatch.model import escaping
from browserwatch.model.durations import parse_duration
from browserwatch.model.templates import TemplateError, compile_template

TEMPLATED_KEYS = ("url", "link", "title", "labels", "steps", "body", "form")
DATE_NAMES = frozenset(("today", "date"))
# Stands for any day wherever the day must make no difference, as in a baseline's digest.
ANY_DAY = datetime(2000, 1, 1, tzinfo=UTC)

_MAX_PLACEHOLDERS, _MAX_VALUE_CHARACTERS, _BUDGET = 50, 10_000, 100_000
# In `{{{ a }}}`, the outer braces are text.
_PLACEHOLDER = re.compile(r"\{\{(?!\{)(.{1,300}?)\}\}", re.DOTALL)
# Escaping is automatic, so the filters that ask for it are accepted and change nothing.
_LAST_FILTER = re.compile(r"\|\s*(safe|urlencode|tojson)\s*\Z")
_ABOUT_A_DATE = re.compile(r"(?<![\w.])(today\b|date\s*\()")
_Escape = Callable[[str, str], str]
# By the name of a monitor's or a step's key. A key that isn't here holds no placeholders.
_ESCAPES: dict[str, _Escape] = {
    **dict.fromkeys(("url", "link", "goto"), escaping.in_address),
    **dict.fromkeys(("click", "hover", "wait_for", "select"), escaping.in_selector),
    **dict.fromkeys(("title", "labels", "form", "text", "option", "press"), escaping.in_text),
    "script": escaping.in_script,
    "body": escaping.in_body,
}


def names_in(keys: Mapping[str, Any], has_variables: bool) -> list[str]:
    """Returns the names that the keys' placeholders use, in order, or raises TemplateError."""
    names: list[str] = []
    count = 0

    def collect(text: str, escape: _Escape) -> str:
        nonlocal count
        for found in _placeholders(text, escape, has_variables):
            if (count := count + 1) > _MAX_PLACEHOLDERS:
                raise TemplateError(f"A monitor may have {_MAX_PLACEHOLDERS} placeholders. Use fewer.")
            names.extend(sorted(compile_template(_source(found)).names))
        return text

    _map_keys(keys, collect)
    return list(dict.fromkeys(names))


def fill(
    keys: Mapping[str, Any], variables: Mapping[str, str], moment: datetime, is_own: bool = False
) -> dict[str, Any]:
    """Returns the keys with their placeholders filled in, or raises TemplateError.

    `is_own` says that the monitor's author wrote the variables, and so may let one be a selector or a script.
    """
    given = {"today": moment.date().isoformat(), "date": partial(_date, moment), **variables}

    def fill_text(text: str, escape: _Escape) -> str:
        filled, end = "", 0
        for found in _placeholders(text, escape, bool(variables)):
            filled, end = filled + text[end : found.start()], found.end()
            filled += _value(found, escape, filled, given, variables.keys(), is_own)
        return filled + text[end:]

    return _map_keys(keys, fill_text)


def fixed_start(text: str) -> str:
    """Returns the text before the first placeholder."""
    return text.partition("{{")[0]


def _value(
    found: re.Match[str], escape: _Escape, before: str, given: dict[str, Any], variables: Collection[str], is_own: bool
) -> str:
    template = compile_template(_source(found))
    template.check_names(given)
    value = "".join(part.text for part in template.parts(given, _BUDGET))
    if len(value) > _MAX_VALUE_CHARACTERS:
        raise TemplateError(f"A placeholder gives over {_MAX_VALUE_CHARACTERS:,} characters. Shorten it.")
    is_safe = bool((last := _LAST_FILTER.search(found[1])) and last[1] == "safe")
    if escape is escaping.in_address:
        if is_safe:
            return escaping.as_rest_of_address(value, before)
        # The slashes of a date's format are the author's own.
        return escaping.in_address(value, before, "/" if template.names.isdisjoint(variables) else "")
    if is_safe and not is_own and not template.names.isdisjoint(variables):
        raise TemplateError("Outside an address, `safe` is only for values that are listed in `for_each`. Remove it.")
    return value if is_safe else escape(value, before)


def _source(found: re.Match[str]) -> str:
    return "{{" + _LAST_FILTER.sub("", found[1]) + "}}"


def _placeholders(text: str, escape: _Escape, has_variables: bool) -> list[re.Match[str]]:
    """Returns a text's placeholders.

    With no variables, other double braces stay as they are: scripts, passwords and pasted queries hold them. Those
    that look like a forgotten `for_each` in an address are returned, so that they are refused.
    """
    return [
        found
        for found in _PLACEHOLDER.finditer(text)
        if has_variables
        or (_ABOUT_A_DATE.search(found[1]) and ";" not in found[1])
        or (escape is escaping.in_address and (" " in found[1] or not re.search("[?#]", text[: found.start()])))
    ]


def _map_keys(keys: Mapping[str, Any], apply: Callable[[str, _Escape], str]) -> dict[str, Any]:
    mapped = {}
    for key, value in keys.items():
        try:
            mapped[key] = _map(value, _ESCAPES.get(key), apply)
        except TemplateError as error:
            raise TemplateError(f"`{key}`: {error}") from None
    return mapped


def _map(node: Any, escape: _Escape | None, apply: Callable[[str, _Escape], str]) -> Any:
    """Returns a copy of a key's value, in which `apply` has replaced each text that holds double braces."""
    if isinstance(node, str):
        return apply(node, escape) if escape and "{{" in node else node
    if isinstance(node, BaseModel):
        mapped = {name: _map(value, _ESCAPES.get(name), apply) for name, value in node}
        changed = {name: value for name, value in mapped.items() if value != getattr(node, name)}
        return node.model_copy(update=changed) if changed else node
    if isinstance(node, dict):
        return {name: _map(value, escaping.in_text, apply) for name, value in node.items()}
    if isinstance(node, list | tuple):
        return type(node)(_map(item, escaping.in_text, apply) for item in node)
    return node


def _date(moment: datetime, offset: str = "", layout: str = "%Y-%m-%d") -> str:
    """Returns the day that is `offset` from today. A day is a day of the calendar, also when the clocks change."""
    offset = str(offset).strip()
    if "%" in offset:
        offset, layout = "", offset
    seconds = parse_duration(offset.lstrip("+-")) if re.search("[1-9]", offset) else 0
    if seconds % 86400 or (not seconds and not re.fullmatch(r"([+-]?0+[dw]?)?", offset)):
        raise TemplateError(f'`date` moves by whole days or weeks, like "+7d" or "-2w", and not by {offset[:20]!r}.')
    # A width, as in %9999Y, would be allocated.
    if odd := [one for one in re.findall(r"%-?.?", layout) if not re.fullmatch(r"%-?[aAbBdeFGjmuUVwWyY%]", one)]:
        raise TemplateError(f'`date` has no field {odd[0]}. Use those of a day, like "%d.%m.%Y" or "%-d %B".')
    return (moment.date() + timedelta(seconds=-seconds if offset.startswith("-") else seconds)).strftime(layout)
