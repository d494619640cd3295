"""Searches text under its percent, backslash and HTML escapes, and maps what is found back to the text as written."""

import html
import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from urllib.parse import unquote

# The start and the end of a part of a text.
Span = tuple[int, int]
Search = Callable[[str], Iterable[Span]]

# How many escapes, one inside the other, are undone.
MAX_DEPTH = 8

_CONTINUATION = "%[89abAB][0-9a-fA-F]"
# Each escape stands for one character. Every branch starts with a literal, which lets `re` skip plain text quickly.
_ESCAPE = re.compile(
    rf"%(?i:[0-7][0-9a-f]|[cd][0-9a-f]{_CONTINUATION}|e[0-9a-f](?:{_CONTINUATION}){{2}}|f[0-4](?:{_CONTINUATION}){{3}})"
    r"|&(?:#[0-9]{1,10};?|#[xX][0-9a-fA-F]{1,8};?|[A-Za-z][A-Za-z0-9]{1,31};)"
    r"|\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[bfnrt]"
    # A backslash before punctuation, unless that starts an escape of its own, which is undone first.
    r"|(?!&#?\w{1,32};|%[0-9a-fA-F]{2})[!-/:-@\[-`{-~])"
)
# White space and invisible characters, with which a page may wrap or group a long string.
_GAP = re.compile("[\\s\xad\u200b-\u200f\u2060\ufeff]+")


def layers(text: str) -> list[str]:
    """Returns the text, and then what is left of it each time that one level of escapes is undone."""
    found = [text]
    while len(found) <= MAX_DEPTH and (inner := _ESCAPE.sub(_decode_match, found[-1])) != found[-1]:
        found.append(inner)
    return found


def without_gaps(text: str) -> str:
    """Returns the text without white space and invisible characters."""
    return _GAP.sub("", text)


def search_layers(text: str, search: Search, search_without_gaps: Search) -> list[Span]:
    """Returns the parts of the text in which a search finds something, in order and with no overlap.

    `search` is run on each of the text's layers, and `search_without_gaps` on the innermost with its gaps closed.
    """
    *outer, innermost = layers(text)
    spans = _traced_back(merged(search_without_gaps(without_gaps(innermost))), innermost, _GAP, lambda gap: "")
    spans = merged([*spans, *search(innermost)])
    for layer in reversed(outer):
        spans = merged([*_traced_back(spans, layer, _ESCAPE, _decode), *search(layer)])
    return spans


def merged(spans: Iterable[Span]) -> list[Span]:
    """Returns the spans in order, with those that overlap joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _decode_match(escape: re.Match[str]) -> str:
    return _decode(escape[0])


@lru_cache(maxsize=4096)
def _decode(escape: str) -> str:
    if escape[0] == "%":
        return unquote(escape)
    if escape[0] == "&":
        return html.unescape(escape)
    if escape[1] == "x":
        return chr(int(escape[2:], 16))
    return str(json.loads(f'"{escape}"')) if escape[1].isalpha() else escape[1]


def _traced_back(spans: list[Span], text: str, pattern: re.Pattern[str], decode: Callable[[str], str]) -> list[Span]:
    """Returns where ordered spans of the decoded text come from in `text`. It reads `text` once, as far as needed."""
    if not spans:
        return []
    matches = pattern.finditer(text)
    match, shift = next(matches, None), 0

    def source_of(index: int) -> Span:
        nonlocal match, shift
        while match and index >= (start := match.start() - shift):
            end = start + len(decode(match[0]))
            if index < end:
                return match.span()
            shift = match.end() - end
            match = next(matches, None)
        return index + shift, index + shift + 1

    return [(source_of(start)[0], source_of(end - 1)[1]) for start, end in spans]
