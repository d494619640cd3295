"""Monitors and receivers as users would write them: in full to be stored, and masked to be shown."""

import json
import re
from typing import Any

import yaml

from browserwatch.config.submitted import Written
from browserwatch.core.accounts import Refusal
from browserwatch.core.durations import format_duration, parse_duration
from browserwatch.core.monitor import Monitor
from browserwatch.core.receivers import Receiver
from browserwatch.core.secrets import MASK, SECRET_NAME, Secrets

_Path = tuple[str, ...]
_RECEIVER_ADDRESSES = (("slack", "webhook_url"), ("webhook", "url"))


def monitor_settings(monitor: Monitor, timezone: str) -> Written:
    """The keys that were given, each in its long form. `timezone` is the one that goes without saying."""
    written = monitor.model_dump(
        mode="json", by_alias=True, exclude_unset=True, exclude_none=True, exclude={"name", "reach"}
    )
    if written.get("timezone") == timezone:
        del written["timezone"]
    for key in written.keys() & {"every", "timeout"}:
        written[key] = _duration(written[key])
    for name, spec in written.get("values", {}).items():
        if "alert" in spec:
            spec["alert"] = [{one.kind: one.operand} if one.operand else one.kind for one in monitor.values[name].alert]
    return written


def receiver_settings(receiver: Receiver) -> Written:
    written = receiver.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    if isinstance(receiver.digest, float):
        written["digest"] = _duration(receiver.digest)
    return written


def _duration(seconds: float) -> str | float:
    brief = format_duration(max(seconds, 1))
    return brief if parse_duration(brief) == seconds else seconds


def masked(written: Written, secrets: Secrets) -> Written:
    """Credentials are known by where they stand, and the file's also by what they are."""

    def mask(node: Any, path: _Path, siblings: Any) -> Any:
        if isinstance(node, dict):
            return {key: mask(value, (*path, key), node) for key, value in node.items()}
        if isinstance(node, list):
            return [mask(item, path, None) for item in node]
        if not isinstance(node, str) or not node:
            return node
        if path in _RECEIVER_ADDRESSES:
            return secrets.mask(re.sub(r"(://[^/?#]*).*", rf"\1/{MASK}", node))
        if path == ("apprise",):
            return f"{node.partition('://')[0]}://{MASK}"
        return MASK if _is_credential(path, siblings) else secrets.mask(node)

    return dict(mask(written, (), None))


def _is_credential(path: _Path, siblings: Any) -> bool:
    if path[0] == "headers":
        return bool(SECRET_NAME.search(path[-1]))
    if path == ("steps", "fill", "text"):
        return bool(SECRET_NAME.search(siblings["select"]))
    return path[0] == "cookies" or path in (("basic_auth", "password"), ("slack", "token"))


def unmasked(edited: Written, stored: Written, secrets: Secrets) -> Written:
    """What comes back as it was shown keeps its secret."""

    def restore(new: Any, old: Any, shown: Any, key: str) -> Any:
        if new == shown:
            return old
        if isinstance(new, dict) and isinstance(old, dict):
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
        raise Refusal(
            "invalid", f"`{key}` was edited around a hidden secret. Type the secret again in place of {MASK}."
        )


class _Dumper(yaml.SafeDumper):
    """Our parser keeps `400` and `no` as typed, so only what it would read as null needs quotes."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeDumper.yaml_implicit_resolvers.items()
    }

    def represent_plainly(self, value: bool | float) -> yaml.Node:
        return self.represent_str(json.dumps(value))


for _kind in (bool, int, float):
    _Dumper.add_representer(_kind, _Dumper.represent_plainly)


def as_yaml(written: Written) -> str:
    return yaml.dump(written, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)


def yaml_to_paste(name: str, written: Written) -> str:
    """For monitors.yaml, where `${` would read the environment."""
    return as_yaml({"monitors": {name: written}}).replace("${", "$${")
