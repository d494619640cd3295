"""The JSON Schema of monitors.yaml, for editors. It is derived from the models, plus the short forms that they take.

It knows keys and shapes. Rules that span keys, such as which go together, are left to `validate`.
"""

import re
from collections.abc import Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from browserwatch.config.settings import HistorySettings, Settings
from browserwatch.model.conditions import OPERANDS, WORD_KINDS, Condition
from browserwatch.model.durations import parse_duration
from browserwatch.model.fields import AnyCase, OneOrMore
from browserwatch.model.for_each import ForEach
from browserwatch.model.keys import keys_of
from browserwatch.model.monitor import Monitor
from browserwatch.model.monitor_parts import BasicAuth, Viewport
from browserwatch.model.value_spec import ValueSpec
from browserwatch.notify import receivers

Schema = dict[str, Any]

_RECEIVER_KEYS = receivers.schema_descriptions()
_DEFAULTS = "Keys for every monitor. Mappings merge, `exclude` and `ignore` append, and all else is replaced."
_MONITORS = "The pages to watch, by name. A name is a monitor's identity in history and metrics."
_IF = "Other values of the monitor, or fields of the row, with conditions that must all hold too."
_BOUNDS = {"ge": "minimum", "le": "maximum"}


def _reference(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _in_any_case(words: Sequence[str]) -> Schema:
    """Returns a schema for these words in any letter case. A schema's patterns have no flag for that."""
    spelled = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", "|".join(words).lower())
    return {"type": "string", "pattern": f"^({spelled})$"}


_TEXT, _VARIABLE, _NULL = _reference("text"), _reference("variable"), {"type": "null"}
_SCALARS = {
    # The loader takes `1.10` and `no` as typed, where an editor sees a number and a switch.
    "text": {"type": ["string", "number", "boolean"]},
    "variable": {"type": "string", "pattern": r"\$\{"},
    "switch": {
        "anyOf": [
            {"type": "boolean"},
            {"enum": [0, 1]},
            _in_any_case(["true", "false", "yes", "no", "on", "off", "y", "n", "t", "f", "0", "1"]),
            _VARIABLE,
        ]
    },
    "duration": {
        "anyOf": [
            {"type": "number", "exclusiveMinimum": 0},
            {"type": "string", "pattern": r"^ *[0-9][0-9.]*( *[wdhmsWDHMS][A-Za-z]*( *[0-9][0-9.]*)?)* *$"},
            _VARIABLE,
        ]
    },
}
_SHORT_FORMS: dict[type[BaseModel], list[Schema]] = {
    ValueSpec: [_TEXT],
    BasicAuth: [_TEXT],
    Viewport: [{"type": "string", "pattern": r"^ *[0-9]+ ?[xX×] ?[0-9]+ *$"}, _VARIABLE],
}
_ALSO_TAKES: dict[tuple[type[BaseModel], str], Schema] = {(HistorySettings, "keep"): _in_any_case(["forever"])}


def json_schema() -> Schema:
    """Returns the schema, in draft 7."""
    definitions: dict[str, Schema] = {"Condition": _condition()}
    file = _mapping(Settings, definitions)
    definitions["Monitor"] = _mapping(Monitor, definitions)
    needs_url = {"anyOf": [{"required": definitions["Monitor"].pop("required")}, {"required": ["for_each"]}]}
    keys = file["properties"] | {
        "defaults": _described(_reference("Monitor"), _DEFAULTS),
        "monitors": _described({"type": "object", "additionalProperties": _reference("Monitor")}, _MONITORS),
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "browserwatch's monitors.yaml",
        **file,
        # A section whose entries are all commented out is null.
        "properties": {
            key: _described(_any_of([_undescribed(one), _NULL]), one["description"]) for key, one in keys.items()
        },
        "patternProperties": {"^x-": {"description": "Ignored. A place for anchors."}},
        "if": {"required": ["defaults"], "properties": {"defaults": {"type": "object", **needs_url}}},
        "else": {"properties": {"monitors": {"additionalProperties": needs_url}}},
        "definitions": dict(sorted((definitions | _SCALARS).items())),
    }


def _mapping(model: type[BaseModel], definitions: dict[str, Schema]) -> Schema:
    """Returns the schema of a model's long form, and adds the models inside it to `definitions`."""
    properties, required = {}, []
    for name, field in model.model_fields.items():
        if (declared := keys_of(model).get(name)) and declared.internal:
            continue
        key, schema = field.alias or name, _schema_of(field.annotation, field.metadata, definitions)
        if also := _ALSO_TAKES.get((model, name)):
            schema = _any_of([schema, also])
        properties[key] = _described(schema, declared.description if declared else _RECEIVER_KEYS[model.__name__][key])
        required += [key] * field.is_required()
    others = {"type": "array", "items": _TEXT, "minItems": 1} if model is ForEach else False
    closed = {"type": "object", "properties": properties, "additionalProperties": others}
    return closed | ({"required": required} if required else {})


def _schema_of(annotation: Any, metadata: Sequence[Any], definitions: dict[str, Schema]) -> Schema:
    """Returns the schema of a field's type."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        nested = [rule for part in parts[1:] for rule in (part.metadata if isinstance(part, FieldInfo) else [part])]
        return _schema_of(parts[0], [*metadata, *nested], definitions)
    if origin in (Union, UnionType):
        return _any_of([_schema_of(part, metadata, definitions) for part in parts])
    if origin is tuple:
        item = _schema_of(parts[0], (), definitions)
        listed = {"type": "array", "items": item}
        return _any_of([item, listed]) if OneOrMore in metadata else listed
    if origin is dict and parts[1] is Any:
        return {"type": "object"}
    if origin is dict:
        return {"type": "object", "additionalProperties": _schema_of(parts[1], (), definitions)}
    if origin is Literal:
        return _any_of([{"enum": list(parts)}, *[_in_any_case(parts)] * (AnyCase in metadata), _VARIABLE])
    if annotation is Any:
        return {"type": ["object", "array", "string", "null"]}
    if origin is list:
        return {"type": "array", "items": _schema_of(parts[0], (), definitions)}
    if annotation is Condition:
        return _reference("Condition")
    if issubclass(annotation, BaseModel):
        if annotation.__name__ not in definitions:
            definitions[annotation.__name__] = {}  # a model may refer to itself, as a value's fields do
            forms = [_mapping(annotation, definitions), *_SHORT_FORMS.get(annotation, ())]
            definitions[annotation.__name__] = _any_of(forms)
        return _reference(annotation.__name__)
    if annotation is float and any(getattr(rule, "func", None) is parse_duration for rule in metadata):
        return _reference("duration")
    if annotation in (int, float):
        bounds = {name: getattr(rule, key) for rule in metadata for key, name in _BOUNDS.items() if hasattr(rule, key)}
        number = {"type": "integer" if annotation is int else "number", **bounds}
        return _any_of([number, {"type": "string", "pattern": "^[0-9.]+$"}, _VARIABLE])
    simple: dict[type, Schema] = {NoneType: _NULL, bool: _reference("switch"), str: _TEXT}
    return simple[annotation]


def _condition() -> Schema:
    pairs = {kind: _described(_TEXT, operand.description) for kind, operand in OPERANDS.items()}
    is_on = _any_of([{"enum": [True]}, _in_any_case(["true", "yes"]), _NULL])
    words = {
        kind: _described(is_on, f"true: the condition `{kind}`, so that `if` can go beside it.") for kind in WORD_KINDS
    }
    one = _reference("Condition")
    required = {"type": "object", "additionalProperties": _any_of([one, {"type": "array", "items": one}])}
    pair = {
        "type": "object",
        "properties": pairs | words | {"if": _described(required | {"minProperties": 1}, _IF)},
        "additionalProperties": False,
        "if": {"required": ["if"]},
        "then": {"minProperties": 2, "maxProperties": 2},
        "else": {"minProperties": 1, "maxProperties": 1},
    }
    return _any_of([{"enum": list(WORD_KINDS)}, _in_any_case(WORD_KINDS), pair, _VARIABLE])


def _any_of(schemas: list[Schema]) -> Schema:
    flat: list[Schema] = []
    for one in (one for schema in schemas for one in schema.get("anyOf", [schema])):
        flat += [one] * (one not in flat)
    return flat[0] if len(flat) == 1 else {"anyOf": flat}


def _described(schema: Schema, description: str) -> Schema:
    # In this draft, whatever stands beside a reference is ignored.
    wrapped = {"anyOf": [schema]} if "$ref" in schema else schema
    return {"description": description, **wrapped}


def _undescribed(schema: Schema) -> Schema:
    return {key: value for key, value in schema.items() if key != "description"}
