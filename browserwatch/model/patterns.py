"""Compiles users' regular expressions and JSONPaths once, and runs them within limits."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import regex

from browserwatch.model.errors import ReadError
from browserwatch.model.limits import PATTERN_SECONDS, ROWS

if TYPE_CHECKING:
    from jsonpath_rfc9535 import JSONPathEnvironment, JSONPathQuery

_MAX_REPEATS = 100_000


@lru_cache(maxsize=4096)
def compile_regex(pattern: str) -> regex.Pattern[str]:
    """Compiles a regex, or raises ValueError. `^` and `$` match at every line, since page text is made of lines."""
    # The library unrolls counted repeats when it compiles, where no timeout applies.
    counts = [int(count) for count in regex.findall(r"(?<!\\)\{(\d+)", pattern)]
    unrolled = max(counts, default=1)
    for count in regex.findall(r"(?<!\\)\)\{(\d+)", pattern):
        unrolled *= max(1, int(count)) if len(counts) > 1 else 1
    if unrolled > _MAX_REPEATS:
        raise ValueError(f"The regex repeats more than {_MAX_REPEATS:,} times. Use + or * in place of a count.")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError) as error:
        raise ValueError(
            f"The regex is not valid: {error}. To match a character like ( or [, put \\ before it."
        ) from None


@contextmanager
def _time_limited(pattern: str) -> Iterator[regex.Pattern[str]]:
    try:
        yield compile_regex(pattern)
    except (TimeoutError, MemoryError):
        raise ReadError(
            "timeout",
            f"The regex {pattern!r} ran for over {PATTERN_SECONDS:g} s. "
            "Remove nested repeats such as (a+)+, or narrow the text with `select`.",
        ) from None


def matches(pattern: str, text: str, limit: int = ROWS + 1) -> list[regex.Match[str]]:
    """Returns up to `limit` matches, or raises ReadError if the regex runs too long."""
    with _time_limited(pattern) as compiled:
        return list(islice(compiled.finditer(text, timeout=PATTERN_SECONDS, concurrent=True), limit))


def remove(pattern: str, text: str) -> str:
    """Returns the text without the regex's matches, or raises ReadError if the regex runs too long."""
    with _time_limited(pattern) as compiled:
        return compiled.sub("", text, timeout=PATTERN_SECONDS, concurrent=True)


@cache
def _json_path_environment() -> JSONPathEnvironment:
    """Returns an RFC 9535 environment whose `match` and `search` have the same time limit as any other regex."""
    from jsonpath_rfc9535 import JSONPathEnvironment
    from jsonpath_rfc9535.function_extensions import Match

    class BoundedMatch(Match):
        def __init__(self, template: str) -> None:
            self.template = template

        def __call__(self, text: object, pattern: object) -> bool:
            if not isinstance(text, str) or not isinstance(pattern, str):
                return False
            try:
                return bool(matches(self.template % pattern, text, 1))
            except ValueError:
                return False

    environment = JSONPathEnvironment()
    environment.function_extensions.update(match=BoundedMatch(r"\A(?:%s)\Z"), search=BoundedMatch("%s"))
    return environment


@lru_cache(maxsize=4096)
def compile_json_path(path: str) -> JSONPathQuery:
    """Compiles a JSONPath, or raises ValueError."""
    from jsonpath_rfc9535 import JSONPathError

    try:
        return _json_path_environment().compile(path)
    except (JSONPathError, RecursionError) as error:
        raise ValueError(f"The JSONPath is not valid: {error}. Write it like $.items[0].price.") from None


def json_matches(path: str, document: Any) -> list[Any]:
    """Returns what a JSONPath selects, stopping one past the limit on rows."""
    from jsonpath_rfc9535 import JSONPathError

    try:
        return [node.value for node in islice(compile_json_path(path).finditer(document), ROWS + 1)]
    except JSONPathError as error:
        raise ReadError("too_large", f"{path} could not be followed: {error}. Use a path without `..`.") from None
