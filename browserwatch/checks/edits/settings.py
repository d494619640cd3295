"""Describes a monitor's settings without their secrets, and rebuilds earlier settings from such a description."""

import hashlib
import json
import re
from collections.abc import Iterable
from string import digits
from typing import Any

from pydantic import ValidationError

from browserwatch.model.conditions import Condition, Requirement
from browserwatch.model.declared_secrets import secrets_in
from browserwatch.model.keys import Secret, keys_of, names_where
from browserwatch.model.monitor import READING_KEYS, Monitor
from browserwatch.model.secret_parts import is_preference
from browserwatch.model.secrets import SECRET_NAME, Secrets

_STORED_KEYS = {*READING_KEYS, *names_where(Monitor, can_be_repeated=True)}
_VARIANT_KEYS = set(names_where(Monitor, resets_baseline=False, alters_values=True))
_HIDDEN = "<secret>"
_TOKEN = re.compile(r"[\w-]{20,}", re.ASCII)
_PASSWORD_IN_URL = re.compile(r"(://[^:/]*):[^/]*@")


def variant_of(monitor: Monitor, secrets: Secrets) -> str:
    """Returns a digest of the keys that can make a site answer otherwise. Replacing a credential doesn't change it."""
    written = _without_credentials(_written(monitor, _VARIANT_KEYS), secrets)
    return hashlib.sha256(json.dumps(written, sort_keys=True).encode()).hexdigest()[:16]


def describe(monitor: Monitor, secrets: Secrets) -> dict[str, Any]:
    """Returns the keys that a page could be read by again, with a placeholder for each text that holds a secret."""
    own = Secrets(secrets_in(monitor))

    def hidden(node: Any) -> Any:
        if isinstance(node, dict):
            return {name: hidden(item) for name, item in node.items()}
        if isinstance(node, list):
            return list(map(hidden, node))
        return _HIDDEN if isinstance(node, str) and own.mask(secrets.mask(node)) != node else node

    described: dict[str, Any] = hidden(_without_credentials(_written(monitor, _STORED_KEYS), secrets))
    return described


def rebuild(described: dict[str, Any], variant: str, present: Monitor, secrets: Secrets) -> Monitor | None:
    """Returns the monitor as it was described, with the present one's secrets and the keys that are never stored.

    Returns None if that doesn't give the variant that it had, as when a secret is gone or the proxy was edited.
    """
    if present.is_dated or present.for_each:  # the description is of an earlier day's page, or of no page
        return None
    filled = _filled(described, _written(present, _STORED_KEYS))
    if json.dumps(_HIDDEN) in json.dumps(filled):
        return None
    for spec in filled.get("values", {}).values():
        for part in (spec, *spec.get("fields", {}).values()):
            if "alert" in part:
                part["alert"] = [_condition(**one) for one in part["alert"]]
    others = {key: getattr(present, key) for key in present.model_fields_set - _STORED_KEYS}
    try:
        earlier = Monitor.model_validate(others | filled)
    except ValidationError:
        return None
    return earlier if variant_of(earlier, secrets) == variant else None


def _condition(requirements: Iterable[dict[str, Any]] = (), **own: Any) -> Condition:
    return Condition(**own, requirements=tuple(Requirement(**one) for one in requirements))


def _written(monitor: Monitor, keys: set[str]) -> dict[str, Any]:
    return monitor.model_dump(mode="json", by_alias=True, exclude_defaults=True, include=keys)


def _without_credentials(written: dict[str, Any], secrets: Secrets) -> dict[str, Any]:
    result = dict(written)
    for key, value in written.items():
        match secret := keys_of(Monitor)[key].secret:
            case Secret.BY_NAME | Secret.COOKIES:
                result[key] = {
                    name: _HIDDEN if _is_credential(name, text, secret, secrets) else text
                    for name, text in value.items()
                }
            case Secret.USER_AND_PASSWORD:
                result[key] = value["username"]
            case Secret.IN_URL:
                result[key] = _PASSWORD_IN_URL.sub(r"\1@", value)
    return result


def _is_credential(name: str, text: str, secret: Secret, secrets: Secrets) -> bool:
    """Returns whether a header or cookie proves who is asking, as opposed to choosing what is shown."""
    has_token = any(not set(run).isdisjoint(digits) for run in _TOKEN.findall(text))
    looks_random = not is_preference(name, text) if secret == Secret.COOKIES else has_token
    return looks_random or bool(SECRET_NAME.search(name)) or secrets.mask_page_text(text) != text


def _filled(described: Any, present: Any) -> Any:
    """Returns the description with each placeholder replaced by the text that stands in its place now, if any does."""
    if isinstance(described, dict):
        now = present if isinstance(present, dict) else {}
        return {name: _filled(item, now.get(name)) for name, item in described.items()}
    if isinstance(described, list) and isinstance(present, list):
        return [*map(_filled, described, present), *described[len(present) :]]
    return present if described == _HIDDEN and isinstance(present, str) else described
