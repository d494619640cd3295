"""Reads the one date or version that a value's matches give."""

from collections.abc import Sequence
from datetime import datetime

from browserwatch.extract.dates import DateStyle, find_dates
from browserwatch.model.dates import is_whole_day, parse_date
from browserwatch.model.errors import ReadError
from browserwatch.model.text import one_line
from browserwatch.model.value_spec import ValueSpec
from browserwatch.model.versions import find_versions, version_order


def single_date(spec: ValueSpec, texts: Sequence[str], lang: str, now: datetime) -> str:
    """Returns the date in ISO 8601, or raises ReadError."""
    style = DateStyle(now, lang, spec.date_order, spec.tense)
    found = {one for text in dict.fromkeys(texts) for one in find_dates(text, style)}
    # A day that is also given with a time, as under a heading, is not another date.
    timed_days = {one.partition("T")[0] for one in found if not is_whole_day(one)}
    in_order = sorted(found - timed_days, key=lambda one: parse_date(one, str(now.tzinfo)))
    return _pick(spec, in_order, texts)


def single_version(spec: ValueSpec, pieces: Sequence[str | int | float]) -> str:
    """Returns the version without any `v`, or raises ReadError."""
    if any(isinstance(piece, float) for piece in pieces):
        raise ReadError("ambiguous", "As a number, version 2.10 is the same as 2.1. Read its text with `regex`.")
    texts = [str(piece) for piece in pieces]
    found = {version_order(one): one for text in reversed(texts) for one in find_versions(text)}
    return _pick(spec, [found[key] for key in sorted(found)], texts)


def _pick(spec: ValueSpec, in_order: list[str], texts: Sequence[str]) -> str:
    if not in_order:
        shown = one_line(" ".join(texts[:20]), 80)
        raise ReadError("not_found", f"There is no {spec.type} in {shown!r}. Set `optional: true` if that is normal.")
    if len(in_order) > 1 and not spec.pick:
        raise ReadError(
            "ambiguous",
            f"There are {len(in_order)} different {spec.type}s, from {in_order[0]} to {in_order[-1]}. "
            "Set `pick` to earliest or latest, or narrow the value with `select`, `nth` or `regex`.",
        )
    return in_order[-1 if spec.pick == "latest" else 0]
