"""Translates changedetection.io's filters and triggers."""

import re
from typing import Any

from browserwatch.importers import jq, regexes, selectors
from browserwatch.importers.drafts import MonitorDraft, Unsupported
from browserwatch.importers.fields import FieldReader
from browserwatch.model.fields import as_list

_BETWEEN_SLASHES = re.compile(r"/(.*)/([a-zA-Z]*)", re.DOTALL)
_CONDITIONS = {
    "extracted_number": {">": "above", "<": "below", "==": "equals"},
    "page_filtered_text": {"in": "contains", "!in": "lacks", "==": "equals", "contains_regex": "matches"},
}
_ALERTS_ONCE = "alerts once on becoming true, not on each change while it stays true."


def fill(
    draft: MonitorDraft,
    watch: FieldReader,
    tags: list[FieldReader],
    application: FieldReader,
    in_browser: bool,
    as_source: bool,
) -> None:
    """Sets the draft's values from a text watch.

    1. Locate the values by its selectors and JSON filters, and choose the engine.
    2. Apply its text filters.
    3. Turn its conditions, or else its trigger and blocking text, into alerts.
    """

    def rules(key: str) -> list[str]:
        gathered = [rule for layer in (watch, *tags) for rule in layer.texts(key)] + application.texts(f"global_{key}")
        return list(dict.fromkeys(rule.strip() for rule in gathered))

    content_type = watch.text("content-type").lower()
    filters = rules("include_filters") + watch.texts("css_filter")
    if watch.text("track_ldjson_price_data") == "accepted":
        filters.append("json:$..offers")
    for rule in rules("subtractive_selectors"):
        with draft.optional(f"The removal of {rule}"):
            draft.add("exclude", _selector(rule))
    values = _locate_values(draft, filters, content_type, as_source)
    _choose_engine(draft, values, content_type, in_browser, as_source)

    narrowing = _text_filters(draft, rules("ignore_text"), rules("extract_lines_containing"), rules("extract_text"))
    alert = _alert_direction(draft, watch)
    if watch.flag("sort_text_alphabetically") and "regex" not in narrowing:
        narrowing |= {"regex": ".+", "type": "list"}
    values = {name: value | narrowing | ({"alert": alert} if alert else {}) for name, value in values.items()}
    if not _conditions(draft, watch, values):
        _triggers(draft, values, rules("trigger_text"), rules("text_should_not_be_present"))
    elif rules("trigger_text") + rules("text_should_not_be_present"):
        draft.notes.append("Trigger and blocking text were left out: its conditions alone decide.")
    draft.keys["values"] = {} if values == {"text": {}} else values


def _locate_values(
    draft: MonitorDraft, filters: list[str], content_type: str, as_source: bool
) -> dict[str, dict[str, Any]]:
    """Returns one value for all the selectors, and one for each JSON filter."""
    found: list[dict[str, Any]] = []
    selected = []
    for rule in filters:
        with draft.optional(f"The filter {rule}"):
            kind, _, program = rule.partition(":")
            if kind not in ("json", "jq", "jqraw"):
                selected.append(_selector(rule))
                continue
            value = {"json": jq.json_path(program)} if kind == "json" else jq.value_keys(program)
            found.append(({"select": _script_with(value["json"])} if "html" in content_type else {}) | value)
    if selected:
        with draft.optional("Selecting"):
            found.insert(0, {"select": selectors.union(selected)})
    if not found:
        draft.notes += ["The whole page is watched instead."] * bool(filters)
        found = [{"json": "$"} if "json" in content_type and not as_source else {}]
    return {"text" if number == 1 else f"text{number}": value for number, value in enumerate(found, 1)}


def _script_with(path: str) -> str:
    """Returns a selector for the page's JSON scripts that contain the last key of the path."""
    keys = re.findall(r"[A-Za-z_]\w*", re.sub(r"\[\?.*\]", "", path))
    return "//script[contains(@type, 'json')]" + "".join(f"""[contains(., '"{key}"')]""" for key in keys[-1:])


def _selector(rule: str) -> str:
    if rule.startswith(("/", "(", "xpath:", "xpath1:")):
        return selectors.from_xpath(re.sub("^xpath1?:", "", rule))
    return selectors.from_css(rule)


def _choose_engine(
    draft: MonitorDraft, values: dict[str, dict[str, Any]], content_type: str, in_browser: bool, as_source: bool
) -> None:
    is_markup = "ml" in content_type.partition(";")[0] or not content_type
    needs_nodes = any(
        "select" in value or (is_markup and "json" not in value and (not as_source or "exclude" in draft.keys))
        for value in values.values()
    )
    if not in_browser and not needs_nodes:
        draft.keys["engine"] = "http"
        draft.keys.pop("exclude", None)  # the response has no nodes to remove
        return
    draft.keys |= {} if in_browser else {"javascript": False}
    for value in values.values():
        if "json" not in value:
            # changedetection.io reads the markup, so it also sees what a style sheet hides.
            value |= {"source": "html"} if as_source else {"hidden": True}


def _text_filters(
    draft: MonitorDraft, ignored: list[str], kept_lines: list[str], extracted: list[str]
) -> dict[str, Any]:
    """Adds the line filters to `ignore`, and returns the value keys that extract text."""
    draft.add("ignore", *map(regexes.lines_with, _patterns(draft, ignored, by_line=True)))
    if kept_lines:
        draft.add("ignore", regexes.lines_without(f"(?i:{'|'.join(map(regexes.literal, kept_lines))})"))
    if not (patterns := _patterns(draft, extracted, by_line=False)):
        return {"optional": True} if kept_lines else {}
    value = {"regex": "|".join(patterns), "type": "list", "optional": True}
    if max(map(regexes.groups_in, patterns)) > 1:
        draft.notes.append("A pattern in `extract_text` has several groups, so each whole match is compared.")
        value["group"] = 0
    return value


def _patterns(draft: MonitorDraft, rules: list[str], by_line: bool) -> list[str]:
    """Returns a regex for each rule, which is plain text or /a regex/.

    A rule ignores letter case unless it is a regex that has flags, with no `i` among them.
    """
    patterns = []
    for rule in rules:
        with draft.optional(f"The rule {rule}"):
            if not (typed := _BETWEEN_SLASHES.fullmatch(rule)):
                patterns.append(f"(?i:{regexes.literal(rule)})")
                continue
            flags = typed[2] or "i"
            rewrite = regexes.within_line if by_line and not {"m", "s"} & set(flags) else regexes.over_text
            patterns.append(rewrite(f"(?{flags}){typed[1]}"))
    return patterns


def _alert_direction(draft: MonitorDraft, watch: FieldReader) -> str | None:
    added, removed, replaced = (watch.flag(f"filter_text_{what}", True) for what in ("added", "removed", "replaced"))
    if watch.flag("check_unique_lines"):
        draft.notes.append("`check_unique_lines` became `added`: a line that comes back counts as new.")
        return "added"
    if not replaced and (added or removed):
        draft.notes.append("A replaced line counts as one removed and one added, so it alerts too.")
    elif replaced and not added and not removed:
        draft.notes.append("Replaced lines can't be told from others, so every change alerts.")
    return None if added == removed else "added" if added else "removed"


def _triggers(draft: MonitorDraft, values: dict[str, dict[str, Any]], wanted: list[str], blocking: list[str]) -> None:
    """Translates trigger and blocking text: changes count only while a trigger shows and no blocking text does."""
    present, absent = ("|".join(_patterns(draft, rules, by_line=True)) for rules in (wanted, blocking))
    if not present and not absent:
        return
    gate = r"\A" + f"(?=(?s:.*?)(?:{present}))" * bool(present) + f"(?!(?s:.*?)(?:{absent}))" * bool(absent)
    for name, value in list(values.items()):
        if value.get("regex", ".+") != ".+" or value.get("alert") == "removed":
            draft.notes.append(f"Its trigger {_ALERTS_ONCE}")
            value["alert"] = {"matches": gate}
        else:
            # A second value, which is the text only while the gate is open. The first still fails if its node goes.
            gated = {"regex": gate + "(?s:.+)", "group": 0, "optional": True, "alert": "added"}
            located = {key: given for key, given in value.items() if key not in ("type", "regex", "alert")}
            values[f"{name}_when_triggered"] = located | gated
            value["alert"] = "never"
            draft.notes.append(
                "While it is triggered, new and changed lines alert, but not lines that only go or move."
            )


def _conditions(draft: MonitorDraft, watch: FieldReader, values: dict[str, dict[str, Any]]) -> bool:
    """Turns the watch's conditions into alerts, and returns whether any could be translated."""
    alerts: dict[str, list[dict[str, str]]] = {field: [] for field in _CONDITIONS}
    for given in as_list(watch.take("conditions")):
        condition = FieldReader(given, draft.notes, "conditions")
        field, operator, operand = (condition.text(key) for key in ("field", "operator", "value"))
        if field in ("", "None") or operator in ("", "None") or not operand:
            continue  # an empty row of its form
        with draft.optional(f"The condition `{field} {operator}`"):
            if operator in ("<=", ">=") and field == "extracted_number":
                alerts[field] += [{_CONDITIONS[field][operator[0]]: operand}, {"equals": operand}]
            elif kind := _CONDITIONS.get(field, {}).get(operator):
                alerts[field].append({kind: f"(?i){operand}" if kind == "matches" else operand})
            else:
                raise Unsupported("it has no counterpart.")
    if not any(alerts.values()):
        return False
    draft.notes.append(f"Any one of its conditions is enough, and each {_ALERTS_ONCE}")
    for value in values.values():
        value["alert"] = alerts["page_filtered_text"] or "never"
    if alerts["extracted_number"]:
        values["number"] = values["text"] | {"type": "number", "alert": alerts["extracted_number"]}
    return True
