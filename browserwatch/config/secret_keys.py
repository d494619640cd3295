"""Finds secrets by what the keys declare (model/keys.py), in written settings and in validated ones."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel

from browserwatch.config.settings import Settings
from browserwatch.model.keys import Secret, keys_of, models_in
from browserwatch.model.monitor import Monitor
from browserwatch.model.secrets import SECRET_NAME
from browserwatch.model.steps import Login

# The keys from the top of monitors.yaml down to one value. Positions in lists are left out.
KeyPath = Sequence[str]
# Shorter cookies are mostly preferences, such as `lang=en`, and masking them would hide ordinary words.
MIN_COOKIE = 8


def declared_along(path: KeyPath) -> list[Secret | None]:
    """Returns what each declared key on the path holds, from the outermost in. It stops at an unknown key."""
    annotation: Any = Settings
    if path[0] in ("monitors", "defaults"):
        annotation, path = dict[str, Monitor] if path[0] == "monitors" else Monitor, path[1:]
    found = []
    for part in path:
        if (entry_type := _entry_type(annotation)) is not None:
            annotation = entry_type  # this part is a name that the user chose
            continue
        fields = (
            (model, name, info)
            for model in models_in(annotation)
            for name, info in model.model_fields.items()
            if (info.alias or name) == part
        )
        if (field := next(fields, None)) is None:
            break
        model, name, info = field
        annotation, key = info.annotation, keys_of(model).get(name)
        found.append(key.secret if key else None)
    return found


def declared_at(path: KeyPath) -> Secret | None:
    """Returns what the innermost key on the path declares."""
    return next(reversed(declared_along(path)), None)


def is_declared_secret(path: KeyPath, siblings: Any) -> bool:
    """Returns whether all of the text at a path is a secret. `siblings` is the mapping that holds the text."""
    match declared_at(path):
        case Secret.WHOLE | Secret.COOKIES | Secret.USER_AND_PASSWORD:
            return True
        case Secret.BY_NAME:
            return bool(SECRET_NAME.search(path[-1]))
        case Secret.TYPED:
            return _is_typed_secret(str((siblings or {}).get("select")), in_login=path[0] == "logins")
        case Secret.IN_URL | Secret.NESTED | None:
            return False


def secrets_in(node: Any, in_login: bool = False) -> Iterator[str]:
    """Yields the secrets in a validated model, or in a tuple or mapping of them."""
    if isinstance(node, dict | tuple):
        for item in node.values() if isinstance(node, dict) else node:
            yield from secrets_in(item, in_login)
    elif isinstance(node, BaseModel):
        for name, secret in _secret_fields(type(node)):
            if value := getattr(node, name):
                yield from _secrets_of_field(node, value, secret, in_login or isinstance(node, Login))


def _secrets_of_field(model: Any, value: Any, secret: Secret, in_login: bool) -> list[str]:
    match secret:
        case Secret.WHOLE:
            return [value]
        case Secret.IN_URL:
            with suppress(ValueError):  # a `goto` need not be a valid URL
                return [unquote(urlsplit(value).password or "")] if "@" in value else []
            return []
        case Secret.BY_NAME:
            # The last word is the token of `Bearer TOKEN`.
            named = [text for name, text in value.items() if SECRET_NAME.search(name)]
            return [*named, *(text.rpartition(" ")[2] for text in named)]
        case Secret.COOKIES:
            return [text for text in value.values() if len(text) >= MIN_COOKIE]
        case Secret.USER_AND_PASSWORD:
            return [value.password, value.token, f"Basic {value.token}"]
        case Secret.TYPED:
            return [value] if _is_typed_secret(model.select, in_login) else []
        case Secret.NESTED:
            return list(secrets_in(value, in_login))


def _is_typed_secret(selector: str, in_login: bool) -> bool:
    return in_login or bool(SECRET_NAME.search(selector))


@cache
def _secret_fields(model: type[BaseModel]) -> list[tuple[str, Secret]]:
    return [(name, key.secret) for name, key in keys_of(model).items() if key.secret]


def _entry_type(annotation: Any) -> Any:
    """Returns the type of a mapping's entries, or None if the annotation is not that of a mapping."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Union, UnionType):
        return _entry_type(next(part for part in parts if part is not NoneType))
    return parts[1] if origin is dict else None
