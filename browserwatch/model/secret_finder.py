"""Finds any of many secrets in a text, in time that is linear in the text and doesn't depend on their number."""

import json
import re
from base64 import b64encode
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from browserwatch.model.escapes import Span, layers, without_gaps
from browserwatch.model.secret_parts import MIN_IN_MESSAGES, MIN_IN_PAGES, is_ordinary
from browserwatch.model.text import normalise

_SURROGATE = re.compile("[\ud800-\udfff]")
_BASE64_DIGIT = re.compile(r"[A-Za-z0-9+/_-]")
_BASE64_ENDING = re.compile(r"[A-Za-z0-9+/_-]={0,2}")
_URL_SAFE = str.maketrans("+/", "-_")
_UNFINISHED_ESCAPE = re.compile(r"(?:(?:%\w\w){0,3}%\w{0,2}|\\(?:[ux]\w{0,3})?|&#?\w{0,8})\Z")
_LONGEST_ESCAPE = 12


class _Edges(NamedTuple):
    """Whether the base64 digit before a form, and the one after it, also hold some of the secret's bits."""

    before: bool = False
    after: bool = False


class SecretFinder:
    """Finds secrets as they are, in capitals and in base64. To see through escapes, run it on a text's layers."""

    def __init__(self, secrets: Iterable[str]) -> None:
        # A secret of nothing but asterisks would match the masks themselves.
        self._secrets = {_encodable(secret) for secret in secrets if secret.strip("* \t\r\n")}

    def __bool__(self) -> bool:
        return bool(self._secrets)

    def find(self, text: str) -> Iterator[Span]:
        """Yields where the secrets are. Of two that start at one place, the longer counts."""
        for index, start, end in self._automaton.find_matches_as_indexes(_encodable(text)) if self else ():
            edges = self._forms[self._sorted_forms[index]]
            if edges.before and start and _BASE64_DIGIT.match(text, start - 1):
                start -= 1
            if edges.after and (ending := _BASE64_ENDING.match(text, end)):
                end = ending.end()
            yield start, end

    def find_unusual(self, text: str) -> Iterator[Span]:
        """Yields only the secrets that neighbouring words could not spell by chance."""
        return ((start, end) for start, end in self.find(text) if not is_ordinary(text[start:end]))

    def find_cut_short(self, text: str) -> Iterator[Span]:
        """Yields the beginnings of secrets that an ellipsis follows, as in a shortened quotation."""
        offset = 0
        for piece in text.split("…")[:-1] if self else ():
            unfinished = _UNFINISHED_ESCAPE.search(piece, max(0, len(piece) - _LONGEST_ESCAPE))
            for end in (len(piece), *([unfinished.start()] if unfinished else [])):
                starts = range(max(0, end - self._longest), end - MIN_IN_MESSAGES + 1)
                if (start := next((at for at in starts if self._begins_a_form(piece, at, end)), None)) is not None:
                    yield offset + start, offset + len(piece)
            offset += len(piece) + 1

    def _begins_a_form(self, text: str, start: int, end: int) -> bool:
        if text[start : start + MIN_IN_MESSAGES] not in self._beginnings:
            return False
        forms, beginning = self._sorted_forms, text[start:end]
        return (index := bisect_left(forms, beginning)) < len(forms) and forms[index].startswith(beginning)

    @cached_property
    def _forms(self) -> dict[str, _Edges]:
        encoded = {form: edges for secret in sorted(self._secrets) for form, edges in _base64_forms(secret)}
        return encoded | {form: _Edges() for secret in self._secrets for form in _plain_forms(secret)}

    @cached_property
    def _sorted_forms(self) -> list[str]:
        return sorted(self._forms)

    @cached_property
    def _beginnings(self) -> set[str]:
        return {form[:MIN_IN_MESSAGES] for form in self._forms}

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._forms))

    @cached_property
    def _automaton(self) -> AhoCorasick:
        return AhoCorasick(self._sorted_forms, MatchKind.LeftmostLongest, False, Implementation.ContiguousNFA)


def _encodable(text: str) -> str:
    """Returns a text of the same length without lone surrogates, which the automaton refuses."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _plain_forms(secret: str) -> set[str]:
    # A secret that itself looks escaped is decoded along with the text around it, so its own layers count too.
    forms = {_encodable(layer) for one in {secret, secret.replace(" ", "+")} for layer in layers(one)}
    forms |= {normalise(form) for form in forms}
    if not is_ordinary(secret):
        forms |= {change(form) for form in forms for change in (without_gaps, str.upper, str.lower)}
    return {form for form in forms if len(form) >= min(len(secret), MIN_IN_PAGES)}


def _base64_forms(secret: str) -> Iterator[tuple[str, _Edges]]:
    """Yields the digits that depend on the secret alone, for each of the three places it can take in a group."""
    for written in sorted({secret, quote(secret, safe=""), json.dumps(secret)[1:-1]}):
        data = written.encode()
        for lead in range(3) if len(secret) >= MIN_IN_PAGES else ():
            first_bit, last_bit = lead * 8, (lead + len(data)) * 8
            digits = b64encode(bytes(lead) + data).decode()[-(-first_bit // 6) : last_bit // 6]
            edges = _Edges(first_bit % 6 != 0, last_bit % 6 != 0)
            yield from ((digits, edges), (digits.translate(_URL_SAFE), edges))
