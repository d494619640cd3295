"""Recognises ages such as "3 days ago". One that has only grown is no change, and one that has shrunk is."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from browserwatch.model.diffs import common_subsequence
from browserwatch.model.values import LINK, Row, Scalar, Value

_SECONDS = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": 86400,
    "week": 604800,
    "month": 2_592_000,
    "year": 31_536_000,
}
_MARK = "\0"
# What libraries such as Moment, date-fns and timeago write, and the Unicode locale data doesn't have.
_ONE = "an?|one|eine[mr]|une?|un[ao]|un'|uma?|een|één|ett?|en"
_FEW = "a few|few|some|ein paar|wenigen|quelques|unos|alcuni|poucos|alguns|een paar|несколько"
_ABOUT = (
    "about|over|almost|less than|more than|etwa|ca\\.|mehr als|weniger als|fast"
    "|environ|plus d[e']|moins d[e']|presque|alrededor de|más de|menos de|casi|circa|cerca de|ongeveer|около"
)
_JUST_NOW = (
    "just now|moments? ago|a moment ago|gerade eben|soeben|à l['’]instant"
    "|justo ahora|hace un momento|poco fa|agora mesmo|zojuist|только что|たった今|刚刚|방금"
)
_ENGLISH = {"second": "secs?", "minute": "mins?", "hour": "hrs?", "week": "wks?", "month": "mos?", "year": "yrs?"}
_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}\d]"


class _Age(NamedTuple):
    """An age in a text. Pages round ages, so it stands for any from `least` up to `most` seconds."""

    start: int
    end: int
    least: float
    most: float


def with_grown_ages(old: Value, new: Value, lang: str) -> Value:
    """Returns `old`, with each age that has only grown worded as in `new`."""
    if old == new:
        return old
    if isinstance(old, str) and isinstance(new, str):
        return "\n".join(_in_lines(old.split("\n"), new.split("\n"), lang))
    if isinstance(old, list) and isinstance(new, list):
        return _in_items(old, new, lang)
    if isinstance(old, dict) and isinstance(new, dict):
        keys = _in_items(list(old), list(new), lang)
        if len(set(keys)) == len(old):
            return {key: _in_row(cell, new.get(key), lang) for key, cell in zip(keys, old.values(), strict=True)}
    return old


def _in_row(old: Scalar | Row, new: Scalar | Row, lang: str) -> Scalar | Row:
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: cell if name == LINK else _in_cell(cell, new.get(name), lang) for name, cell in old.items()}
    return old if isinstance(old, dict) or isinstance(new, dict) else _in_cell(old, new, lang)


def _in_cell(old: Scalar, new: Scalar, lang: str) -> Scalar:
    is_text = isinstance(old, str) and isinstance(new, str) and old != new
    return "\n".join(_in_lines(str(old).split("\n"), str(new).split("\n"), lang)) if is_text else old


def _in_lines(old: list[str], new: list[str], lang: str) -> list[str]:
    skeletons = _skeletons(old, new, lang)
    if not any(_MARK in skeleton for skeleton in skeletons.values()):
        return old
    updated, old_at, new_at = list(old), 0, 0
    matches = common_subsequence(*([skeletons.get(line, line) for line in side] for side in (old, new)))
    for old_match, new_match in [*matches, (len(old), len(new))]:
        # Lines that were edited otherwise too are paired by their place.
        first = (old_at, new_at) if old_match - old_at == new_match - new_at else (old_match, new_match)
        for old_index, new_line in zip(range(first[0], len(old)), new[first[1] : new_match + 1], strict=False):
            updated[old_index] = _in_line(old[old_index], new_line, lang)
        old_at, new_at = old_match + 1, new_match + 1
    return updated


def _in_items(old: list[str], new: list[str], lang: str) -> list[str]:
    """Items have no order, so those that differ only in their ages are paired from the youngest up."""
    skeletons = _skeletons(old, new, lang)

    def youngest_first(item: str) -> list[float]:
        return [age.least for age in _ages(item, lang)]

    partners = defaultdict[str, list[str]](list)
    for item in sorted((item for item in new if _MARK in skeletons.get(item, "")), key=youngest_first):
        partners[skeletons[item]].append(item)
    updated = list(old)
    aged = [index for index, item in enumerate(old) if _MARK in skeletons.get(item, "")]
    # From the oldest down, so that a new item, which is the youngest, is the one left over.
    for index in sorted(aged, key=lambda index: youngest_first(old[index]), reverse=True):
        if candidates := partners[skeletons[old[index]]]:
            updated[index] = _in_line(old[index], candidates.pop(), lang)
    return updated


def _skeletons(old: list[str], new: list[str], lang: str) -> dict[str, str]:
    """Returns lines with a mark in place of each age. Shared lines are searched only if the others have ages."""
    skeletons = {line: _skeleton(line, lang) for line in set(old) ^ set(new)}
    if any(_MARK in skeleton for skeleton in skeletons.values()):
        skeletons |= {line: _skeleton(line, lang) for line in set(old) & set(new)}
    return skeletons


def _skeleton(line: str, lang: str) -> str:
    return _pattern(lang)[0].sub(_MARK, line)


def _in_line(old: str, new: str, lang: str) -> str:
    if old == new:
        return old
    before, after = list(_ages(old, lang)), list(_ages(new, lang))
    parts, at = list[str](), 0
    for then, now in zip(before, after, strict=True) if len(before) == len(after) else ():
        # "Today" and "now" are often no ages at all, so an age grows only into the past.
        if now.most > then.least and (now.least > 0 or (now.most == 60 > then.least and then.most <= 60)):
            parts += [old[at : then.start], new[now.start : now.end]]
            at = then.end
    return "".join([*parts, old[at:]])


def _ages(line: str, lang: str) -> Iterator[_Age]:
    pattern, meanings = _pattern(lang)
    for found in pattern.finditer(line):
        unit, count = meanings[str(found.lastgroup)]
        written = regex.search(r"\d{1,9}", found[0])
        count = int(written[0]) if written and count is None else count
        if count is None and regex.search(_FEW, found[0], regex.IGNORECASE):
            yield _Age(*found.span(), unit, 45 * unit)
        else:
            count = 1 if count is None else count
            yield _Age(*found.span(), count * unit, (count + 1) * unit)


@lru_cache(maxsize=64)
def _pattern(lang: str) -> tuple[regex.Pattern[str], dict[str, tuple[int, int | None]]]:
    """Returns one pattern for ages in that language and English, and each group's unit and fixed count, if any."""
    count = rf"(?:(?:{_ABOUT}) ?)?(?:\d{{1,9}}|{_ONE}|{_FEW})"
    wordings: dict[str, tuple[int, int | None]] = {_JUST_NOW: (60, 0)}
    wordings |= {rf"{count} ?{short}\.? ago": (_SECONDS[unit], None) for unit, short in _ENGLISH.items()}
    for wording, meaning in sorted(_wordings(lang), key=lambda pair: -len(pair[0])):
        escaped = (regex.escape(part.strip(), literal_spaces=True) for part in wording.split("{0}"))
        wordings.setdefault(f" ?{count} ?".join(escaped).removeprefix(" ?").removesuffix(" ?"), meaning)
    groups = "|".join(f"(?P<g{number}>{wording})" for number, wording in enumerate(wordings))
    meanings = {f"g{number}": meaning for number, meaning in enumerate(wordings.values())}
    return regex.compile(rf"(?<!{_LETTER})(?:{groups})(?!{_LETTER})", regex.IGNORECASE), meanings


def _wordings(lang: str) -> Iterator[tuple[str, tuple[int, int | None]]]:
    from browserwatch.extract.locales import locale_of

    for locale in filter(None, {locale_of(lang), locale_of("en")}):
        for name, forms in locale._data["date_fields"].items():
            if unit := _SECONDS.get(name.partition("-")[0]):
                for plural, wording in forms.get("past", {}).items():
                    # Some short forms are just a minus sign, which is more often a countdown or a discount.
                    if not wording.startswith(("-", "−")):
                        yield " ".join(wording.split()), (unit, None if "{0}" in wording else 1 + (plural == "two"))
                for offset, wording in forms.get("relative", {}).items():
                    if int(offset) <= 0:
                        yield wording, (unit, -int(offset))
