"""Learns where a text holds a token or the present time, and compares later forms of it apart from those places."""

import hashlib
from collections.abc import Sequence
from typing import Literal

from rapidfuzz.distance import Prefix

from browserwatch.engines.revalidation import times, tokens
from browserwatch.model.recordings import Gap, Template

_MAX_GAPS = 500
_CHUNK, _CONTEXT = 4096, 4096


def learn(old: bytes, old_at: float, new: bytes, new_at: float, known: Sequence[Gap] = ()) -> Template | None:
    """Returns the template of `old` that `new` fits, or None if they differ in anything but tokens and times.

    `old_at` and `new_at` are when the two were made. The `known` gaps stay, even where the two happen to agree.
    """
    gaps, waiting = list[Gap](), list(reversed(known))
    old_from = new_from = 0
    while len(gaps) <= _MAX_GAPS:
        shared = _shared_length(old, old_from, new, new_from)
        if waiting and waiting[-1].start <= old_from + shared:
            gap = waiting.pop()
            new_start = new_from + gap.start - old_from
            text = _read(gap, new, new_start, new_at) if gap.start >= old_from else None
        elif old_from + shared == len(old) and new_from + shared == len(new):
            return Template(tuple(gaps), _digest(old, [(gap.start, len(gap.text)) for gap in gaps]))
        elif found := _find_gap(old, old_from, old_at, new, new_from, new_at, shared):
            gap, text = found
            new_start = new_from + gap.start - old_from
        else:
            return None
        if text is None:
            return None
        gaps.append(gap)
        old_from, new_from = gap.start + len(gap.text), new_start + len(text)
    return None


def learn_answer(old: bytes, old_at: float, new: bytes, new_at: float, known: Sequence[Gap] = ()) -> Template | None:
    """Does as `learn`, but takes no number's decimals for a token.

    In a request those are how a page defeats caches. In an answer they are a measurement, such as a load or a rate.
    """
    template = learn(old, old_at, new, new_at, known)
    gaps = template.gaps if template else ()
    has_decimals = any(gap.kind == "token" and tokens.is_in_decimal(old, gap.start, len(gap.text)) for gap in gaps)
    return None if has_decimals else template


def match(template: Template, text: bytes, now: float) -> dict[str, str] | None:
    """Returns what stands in place of each recorded token, or None if the text doesn't fit the template."""
    spans, replacements, shift = list[tuple[int, int]](), dict[str, str](), 0
    for gap in template.gaps:
        if (found := _read(gap, text, gap.start + shift, now)) is None:
            return None
        spans.append((gap.start + shift, len(found)))
        shift += len(found) - len(gap.text)
        if gap.kind == "token":
            replacements[gap.text] = found.decode("latin-1")
    return replacements if _digest(text, spans) == template.digest else None


def _read(gap: Gap, text: bytes, start: int, now: float) -> bytes | None:
    if gap.kind == "token":
        return tokens.read(text, start, len(gap.text) if gap.is_fixed else None)
    found = times.TIME.match(text[start : start + times.MAX_LENGTH])
    # A time that has stayed as it was recorded is no difference either.
    return found[0] if found and (times.is_present(found[0], now) or found[0].decode() == gap.text) else None


def _find_gap(
    old: bytes, old_from: int, old_at: float, new: bytes, new_from: int, new_at: float, shared: int
) -> tuple[Gap, bytes] | None:
    """Returns the gap around the first difference, which comes after `shared` bytes, and the new text in it."""
    before = old[old_from + max(0, shared - _CONTEXT) : old_from + shared]
    rests = old[old_from + shared : old_from + shared + _CONTEXT], new[new_from + shared : new_from + shared + _CONTEXT]
    kind: Literal["token", "time"] = "time"
    if (extent := _time_extent(before, *rests)) is None:
        kind, extent = "token", tokens.extent(before, *rests)
    if extent is None:
        return None
    start, old_end, new_end = (shared + offset for offset in extent)
    one, other = old[old_from + start : old_from + old_end], new[new_from + start : new_from + new_end]
    if kind == "time" and not (times.is_present(one, old_at) and times.is_present(other, new_at)):
        return None
    return Gap(kind, old_from + start, one.decode("latin-1"), len(one) == len(other)), other


def _time_extent(before: bytes, old: bytes, new: bytes) -> tokens.Extent | None:
    near = before[-times.MAX_LENGTH :]
    for one in times.TIME.finditer(near + old[: times.MAX_LENGTH]):
        if one.start() <= len(near) <= one.end() and (other := times.TIME.match(near + new, one.start())):
            extent = one.start() - len(near), one.end() - len(near), other.end() - len(near)
            return extent if min(extent[1:]) >= 0 and one[0] != other[0] else None
    return None


def _shared_length(old: bytes, old_from: int, new: bytes, new_from: int) -> int:
    length = 0
    while True:
        one, other = (
            text[start + length : start + length + _CHUNK] for text, start in ((old, old_from), (new, new_from))
        )
        if one != other or not one:
            return length + Prefix.similarity(one, other)
        length += len(one)


def _digest(text: bytes, spans: Sequence[tuple[int, int]]) -> str:
    """Returns a digest of the text outside the spans, each of which is a start and a length."""
    digest, view, at = hashlib.sha256(), memoryview(text), 0
    for start, length in [*spans, (len(text), 0)]:
        digest.update(view[at:start])
        digest.update(b"\0")
        at = start + length
    return digest.hexdigest()
