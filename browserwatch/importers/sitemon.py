"""Imports sitemon's monitors.json. Each entry has a regex on the raw response, and a method that says when to alert."""

import re
from typing import Any

from browserwatch.extract.numbers import NumberStyle, read_number
from browserwatch.importers import regexes
from browserwatch.importers.drafts import MonitorDraft, ParsedFile, Unsupported
from browserwatch.importers.fields import FieldReader
from browserwatch.model.errors import ReadError
from browserwatch.model.text import normalise

_VALUE = "value"
# sitemon compares with the number at its last alert, which is therefore the highest or lowest so far.
_RECORD_METHODS = {"number.gt": "record_high", "number.lt": "record_low"}
_TEXT_METHODS = {"exact": "equals", "contains": "contains"}


def read(document: dict[str, Any]) -> ParsedFile:
    drafts = []
    for name, entry in document.items():
        drafts.append(draft := MonitorDraft(name, name))
        with draft.required():
            if not isinstance(entry, dict):
                raise Unsupported("it is not an object with `uri` and `regex`.")
            _fill(draft, FieldReader(entry, draft.notes))
    return ParsedFile("sitemon", drafts)


def _fill(draft: MonitorDraft, entry: FieldReader) -> None:
    if not (url := entry.text("uri") or entry.text("url")):
        raise Unsupported("it has no `uri`.")
    value = _regex_value(draft, entry)
    method = entry.keyword("method") or "any"
    if method in _RECORD_METHODS:
        # A number looks at every match unless told which. JavaScript's decimal mark is the dot.
        value |= {"nth": 1, "type": "number"} | ({} if "," in value["regex"] else {"decimal": "."})
        value["alert"] = _RECORD_METHODS[method]
    elif method in _TEXT_METHODS and (wanted := entry.text("wantedval")).strip():
        value["alert"] = {_TEXT_METHODS[method]: wanted}
    elif method != "any":
        why = (
            "has no `wantedval`"
            if method in _TEXT_METHODS
            else f"is not one of any, {', '.join(_TEXT_METHODS | _RECORD_METHODS)}"
        )
        draft.notes.append(f"The method `{method}` {why}, so every change alerts.")
    draft.keys = {"url": url, "title": entry.text("name"), "engine": "http", "values": {_VALUE: value}}
    with draft.optional("`curval`"):
        _set_baseline(draft, entry.take("curval"), value)
    entry.finish({"wantedval": f"the method `{method}` doesn't use it."})


def _regex_value(draft: MonitorDraft, entry: FieldReader) -> dict[str, Any]:
    pattern, flags = entry.text("regex"), ""
    if not pattern:
        raise Unsupported("it has no `regex`.")
    if between_slashes := re.fullmatch(r"/(.+)/([gimsu]*)", pattern):
        pattern, flags = between_slashes.groups()
        draft.notes.append("The slashes around `regex` were taken as JavaScript's, not as part of the text to find.")
    pattern = regexes.over_text(regexes.from_javascript(pattern, flags))
    groups, typed = regexes.groups_in(pattern), entry.text("matchNumber").strip()
    if typed and (not re.fullmatch("[0-9]{1,4}", typed) or int(typed) > groups):
        raise Unsupported(f"`matchNumber` must be the number of a group in `regex`, from 0 to {groups}.")
    if not typed and not groups:
        draft.notes.append("`regex` has no group, so the whole match is watched.")
    group = int(typed) if typed else min(groups, 1)
    return {"regex": pattern} | ({} if group == groups <= 1 else {"group": group})


def _set_baseline(draft: MonitorDraft, current: Any, value: dict[str, Any]) -> None:
    if isinstance(current, dict | list | bool):
        raise Unsupported("it is not text or a number. The first check sets the baseline.")
    if not (text := normalise("" if current is None else str(current))):
        return
    if value.get("type") != "number":
        draft.baseline = {_VALUE: text}
        return
    try:
        decimal = value.get("decimal") if isinstance(current, str) else "."
        draft.baseline = {_VALUE: read_number(text, NumberStyle(decimal, "", False))}
    except ReadError:
        raise Unsupported("it is not clearly one number. The first check sets the baseline.") from None
