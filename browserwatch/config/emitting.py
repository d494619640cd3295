"""Writes lists, mappings and text as the YAML that a person would type."""

import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import yaml

_MAX_INLINE_WIDTH = 90
_LITERAL = re.compile(r"true|false|-?[0-9]+(\.[0-9]+)?")


class Verbatim(str):
    """Text that is written as it is, so that a `${NAME}` in it reads the environment."""


def escaped(text: str) -> Verbatim:
    """Returns text with each `${` escaped, so that text from elsewhere can't read the environment."""
    return text if isinstance(text, Verbatim) else Verbatim(text.replace("${", "$${"))


def verbatim(value: Any) -> Any:
    """Returns a copy in which no text will be escaped."""
    if isinstance(value, dict):
        return {key: verbatim(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(verbatim, value))
    return Verbatim(value) if isinstance(value, str) else value


def inline(value: Any) -> str:
    """Returns a value as one line of YAML that is valid inside brackets."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(Verbatim(key))}: {inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(inline, value)) + "]"
    return _scalar(value, in_brackets=True)


def section(heading: str, named: dict[str, dict[str, Any]]) -> list[str]:
    """Returns the lines of a section such as `monitors`, with its heading."""
    return [f"{heading}:", *indented(entries(named), 2)]


def entries(named: dict[str, dict[str, Any]], step: int = 2, spaced: bool = True) -> list[str]:
    """Returns the lines of a section's entries, without its heading or indentation."""
    lines: list[str] = []
    for name, entry in named.items():
        lines += [""] * (spaced and bool(lines))
        lines += [f"{_key(name)}:", *indented(pairs(entry, step), step)]
    return lines


def pairs(mapping: dict[str, Any], step: int = 2) -> Iterator[str]:
    """Yields the lines of a mapping. `step` is the indentation of each level."""
    for key, value in mapping.items():
        value = _with_quoted_literals(value) if key == "body" else value
        # Values and steps read best one to a line.
        if (short := _short(value)) is not None and not (value and key in ("values", "steps")):
            yield f"{_key(key)}: {short}"
        else:
            yield f"{_key(key)}:"
            yield from indented(pairs(value, step) if isinstance(value, dict) else items(value, step), step)


def _with_quoted_literals(value: Any) -> Any:
    """Returns a body in which text such as "12" will keep its quotes, since the loader reads 12 there as a number."""
    if isinstance(value, dict):
        return {key: _with_quoted_literals(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_quoted_literals, value))
    return "".join(value) if isinstance(value, Verbatim) and _LITERAL.fullmatch(value) else value


def items(values: list[Any], step: int = 2) -> Iterator[str]:
    """Yields the lines of a list."""
    for value in values:
        first, *rest = pairs(value, step) if isinstance(value, dict) and value else [_short(value) or inline(value)]
        yield f"- {first}"
        yield from indented(rest, 2)


def indented(lines: Iterator[str] | list[str], spaces: int) -> list[str]:
    return [line and " " * spaces + line for line in lines]


def _short(value: Any) -> str | None:
    """Returns a value as one line, or None if it should be written as a block."""
    if not isinstance(value, dict | list | tuple):
        return _scalar(value, in_brackets=False)
    written = inline(value)
    # A line with ${NAME} goes unchecked while the variable is unknown, so it holds nothing else.
    return written if len(written) <= _MAX_INLINE_WIDTH and "${" not in written else None


def _key(key: str) -> str:
    return _scalar(Verbatim(key), in_brackets=False)


def _scalar(value: Any, in_brackets: bool) -> str:
    if isinstance(value, Verbatim) and _LITERAL.fullmatch(value):
        return value  # the loader takes it as typed, with quotes or without
    return _dumped(str(escaped(value)) if isinstance(value, str) else value, in_brackets)


@lru_cache(maxsize=4096, typed=True)
def _dumped(value: Any, in_brackets: bool) -> str:
    # Only double quotes keep a line break on one line.
    style = '"' if isinstance(value, str) and not value.isprintable() else None
    listed = yaml.safe_dump(
        [value], default_flow_style=in_brackets, default_style=style, allow_unicode=True, width=sys.maxsize
    )
    return listed[1:-2] if in_brackets else listed[2:-1]
