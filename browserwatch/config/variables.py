"""Replaces the secrets in exported or imported entries with `${NAME}`."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from browserwatch.config.credentials import is_credential
from browserwatch.config.emitting import Verbatim, escaped
from browserwatch.config.secret_keys import declared_at
from browserwatch.config.settings import NAMED_SECTIONS
from browserwatch.model.declared_secrets import MIN_COOKIE
from browserwatch.model.keys import Secret
from browserwatch.model.request_bodies import named_secrets
from browserwatch.model.secrets import SECRET_NAME

_REFERENCE = re.compile(r"(?<!\$)\$\{([A-Za-z_]\w*)(:-[^}]*)?\}")
# A whole reference is matched first, so that nothing is looked for inside one.
_IN_ADDRESS = re.compile(
    r"(?<=://)(?P<user>[^/?#@]*?:)?(?P<credential>[^/?#]+)(?=@)|\$\{\w+\}"
    r"|(?<=[?&;#])(?P<parameter>[\w.-]{1,40})=(?P<value>(?:\$\{[^}]*\}|[^&#\s])+)"
)
_USER_AND_PASSWORD = re.compile(r"((?:\$\{[^}]*\}|[^:])*+:)(.*)", re.DOTALL)
# Shorter texts are mostly ordinary words, which would be masked in page text once they came from the environment.
_MIN_REPEAT = 8


@dataclass(frozen=True)
class Variable:
    """A secret that was taken out, and a description of where it stood."""

    value: str
    meaning: str
    # It was written `${NAME:-value}`, so it matters only while NAME is not set.
    is_fallback: bool = False


class Variables:
    """Hides secrets, and collects in `needed` the variables that must then be set."""

    def __init__(self, existing: dict[str, Any]) -> None:
        """Takes the contents of the existing file, so that new variables get names that it doesn't use."""
        self._taken = {name for name, _ in _REFERENCE.findall(repr(existing))}
        self._names: dict[str, str] = {}
        self.needed: dict[str, Variable] = {}

    def hide(self, section: str, name: str, entry: Any) -> Any:
        """Returns a copy of one entry of a section such as `monitors`, with its secrets replaced."""
        return self._hide_node(entry, (section, name))

    def hide_repeats(self, document: Any) -> Any:
        """Returns a copy with the secrets replaced where none is expected too, as in a script. Call `hide` first."""
        names = {str(escaped(value)): name for value, name in self._names.items() if len(value) >= _MIN_REPEAT}
        known = re.compile("|".join([_REFERENCE.pattern, *map(re.escape, sorted(names, key=len, reverse=True))]))

        def without(node: Any) -> Any:
            if isinstance(node, dict):
                return {key: without(value) for key, value in node.items()}
            if isinstance(node, list):
                return list(map(without, node))
            if not isinstance(node, str):
                return node
            return Verbatim(
                known.sub(lambda one: f"${{{names[one[0]]}}}" if one[0] in names else one[0], escaped(node))
            )

        return without(document) if names else document

    def _hide_node(self, node: Any, path: tuple[str, ...], siblings: Any = None) -> Any:
        if isinstance(node, list):
            return [self._hide_node(item, path) for item in node]
        if isinstance(node, dict):
            return {key: self._hide_node(value, (*path, key), node) for key, value in node.items()}
        if type(node) in (int, float) and path[2:3] == ("body",) and SECRET_NAME.search(path[-1]):
            node = str(node)
        if not isinstance(node, str):
            return node
        within, key = path[2:], path[-1] or path[0]
        section = path[:2] if path[0] in NAMED_SECTIONS else path[:1]
        declared = declared_at((*section, *within))
        if declared is Secret.USER_AND_PASSWORD and (parts := _USER_AND_PASSWORD.fullmatch(escaped(node))):
            return Verbatim(parts[1] + self._as_reference(Verbatim(parts[2]), (*path, "password")))
        is_preference = declared is Secret.COOKIES and len(node) < MIN_COOKIE and not SECRET_NAME.search(key)
        if is_credential(within, siblings, section) and not is_preference:
            return self._as_reference(node, (*path[:2], "typed text") if declared is Secret.TYPED else path)
        if within == ("body",) and (inside := sorted(filter(None, named_secrets(node)), key=len, reverse=True)):
            pattern = "|".join(re.escape(escaped(one) if not isinstance(node, Verbatim) else one) for one in inside)
            return Verbatim(re.sub(pattern, lambda one: self._as_reference(Verbatim(one[0]), path), escaped(node)))
        # A header such as Referer may hold a URL.
        return self._hide_in_url(node, path) if declared in (Secret.IN_URL, Secret.BY_NAME) else node

    def _hide_in_url(self, url: str, path: tuple[str, ...]) -> str:
        def replacement(found: re.Match[str]) -> str:
            if found["credential"]:
                secret = Verbatim(found["credential"])
                return (found["user"] or "") + self._as_reference(secret, (*path, "password"))
            if found["parameter"] and SECRET_NAME.search(unquote(found["parameter"])):
                secret = Verbatim(found["value"])
                return f"{found['parameter']}={self._as_reference(secret, (*path, found['parameter']))}"
            return found[0]

        return Verbatim(_IN_ADDRESS.sub(replacement, escaped(url)))

    def _as_reference(self, secret: str, path: tuple[str, ...]) -> str:
        written = escaped(secret)
        if not _REFERENCE.search(written):
            return self._variable_for(written, path) if written else written
        # Part of it comes from the environment already. What is typed around that may be `Bearer `, or another secret.
        parts = re.split(r"((?<!\$)\$\{[^}]*\})", written)
        for at, part in enumerate(parts):
            if reference := _REFERENCE.fullmatch(part):
                parts[at] = self._without_fallback(reference, path)
            elif len(part) >= _MIN_REPEAT:
                parts[at] = self._variable_for(part, path)
        return Verbatim("".join(parts))

    def _variable_for(self, written: str, path: tuple[str, ...]) -> str:
        value = written.replace("$${", "${")
        if value not in self._names:
            self._names[value] = name = self._new_name(path)
            self.needed[name] = Variable(value, _meaning(path))
        return Verbatim(f"${{{self._names[value]}}}")

    def _without_fallback(self, reference: re.Match[str], path: tuple[str, ...]) -> str:
        name, fallback = reference[1], (reference[2] or "")[2:]
        if not fallback:
            return reference[0]
        self.needed[name] = Variable(fallback, _meaning(path), is_fallback=True)
        return f"${{{name}}}"

    def _new_name(self, path: tuple[str, ...]) -> str:
        words = unicodedata.normalize("NFKD", f"{path[1] or path[0]} {path[-1]}").encode("ascii", "ignore").decode()
        stem = re.sub(r"^(?=\d|$)", "SECRET_", "_".join(re.findall(r"[A-Z0-9]+", words.upper())))
        name, number = stem, 1
        while name in self._taken:
            name = f"{stem}_{(number := number + 1)}"
        self._taken.add(name)
        return name


def _meaning(path: tuple[str, ...]) -> str:
    return " › ".join(filter(None, path))
