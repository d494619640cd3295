"""Masks the secrets in a monitor's or a receiver's settings for the web, and restores them after an edit."""

import json
from typing import Any

from browserwatch.config.secret_keys import is_declared_secret
from browserwatch.config.submitted import Written
from browserwatch.model.secrets import MASK, Secrets
from browserwatch.model.users import RequestError
from browserwatch.notify.receivers import secret_format_at

_Path = tuple[str, ...]


def is_credential(path: _Path, siblings: Any, section: _Path = ("monitors", "")) -> bool:
    """Returns whether all of the text at `path`, inside an entry of `section`, is a secret.

    `siblings` is the mapping that holds the text.
    """
    if secret_format_at(path):
        return True
    return is_declared_secret((*section, *path), siblings)


def masked(written: Written, secrets: Secrets) -> Written:
    """Returns a copy with `***` for each key that holds a secret, and for any of `secrets` in other text."""

    def mask(node: Any, path: _Path, siblings: Any) -> Any:
        if isinstance(node, dict):
            return {key: mask(value, (*path, key), node) for key, value in node.items()}
        if isinstance(node, list):
            return [mask(item, path, None) for item in node]
        if type(node) in (int, float) and path[0] == "body" and is_credential(path, siblings):
            return MASK
        if not isinstance(node, str) or not node:
            return node
        if secret := secret_format_at(path):
            return secrets.mask(secret.mask(node))
        return MASK if is_credential(path, siblings) else secrets.mask(node)

    return dict(mask(written, (), None))


def unmasked(edited: Written, stored: Written, secrets: Secrets) -> Written:
    """Returns the edited settings with the secret put back in each part that is still as it was shown.

    Raises RequestError for a part that was edited and still holds a mask.
    """

    def restore(new: Any, old: Any, shown: Any, key: str) -> Any:
        if new == shown:
            return old
        if isinstance(new, dict) and isinstance(old, dict):
            if key and shown != old:  # a renamed header or cookie has no secret to keep
                _must_be_unmasked([value for name, value in new.items() if name not in old], key)
            return {name: restore(value, old.get(name), shown.get(name), name) for name, value in new.items()}
        if isinstance(new, list) and isinstance(old, list):
            unused = list(zip(shown, old, strict=True))  # an item may have moved
            restored = []
            for item in new:
                same = next((pair for pair in unused if pair[0] == item), None)
                restored.append(unused.pop(unused.index(same))[1] if same else item)
                if not same and shown != old:
                    _must_be_unmasked(item, key)
            return restored
        if shown != old:
            _must_be_unmasked(new, key)
        return new

    return dict(restore(edited, stored, masked(stored, secrets), ""))


def _must_be_unmasked(node: Any, key: str) -> None:
    if MASK in json.dumps(node):
        raise RequestError(
            "invalid", f"`{key}` was edited around a hidden secret. Type the secret again in place of {MASK}."
        )
