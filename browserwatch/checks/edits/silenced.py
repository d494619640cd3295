"""Leaves out of a change that the old settings found whatever the edit has just stopped watching."""

import re
from collections.abc import Iterable

from browserwatch.model.diffs import UNSPACED, common_subsequence
from browserwatch.model.values import Value, lines

# A figure, a word or any other character, with the space that follows it.
_WORD = re.compile(rf"(?:\d+(?:[.,:]\d+)*|[^\W\d{UNSPACED}]+|\S)\s*")
_FIGURE = re.compile(r"[\d.,]*\d")


def as_text(value: Value) -> str:
    return "\n".join(lines(value))


def is_part_of(part: str, whole: str) -> bool:
    """Returns whether one text has nothing but words of the other."""
    return bool(part) and set(_keys(_WORD.findall(part))) <= set(_keys(_WORD.findall(whole)))


def without_silenced(old: str, new: str, watched: Iterable[str]) -> str:
    """Returns `old`, reworded as `new` has it wherever the two differ outside the `watched` parts of `new`.

    Text that is gone has left no words to look for, so it counts as outside only if the words around it do.
    """
    before, after = _WORD.findall(old), _WORD.findall(new)
    keys = _keys(after)
    kept = {index for part in watched for index, _ in common_subsequence(keys, _keys(_WORD.findall(part)))}
    matches = common_subsequence([word.rstrip() for word in before], [word.rstrip() for word in after])
    result, old_at, new_at, has_kept_any = list[str](), 0, 0, False
    for old_match, new_match in [*matches, (len(before), len(after))]:
        removed, added = before[old_at:old_match], range(new_at, new_match)
        is_watched = bool(removed or added) and not kept.isdisjoint(added or _around(after, new_at, removed))
        has_kept_any |= is_watched
        # The word before a difference carries the space before it, so it comes from the same side.
        if is_watched and old_at and result:
            result[-1] = before[old_at - 1]
        if is_watched and len(removed) == len(added):
            result += (word if index in kept else after[index] for word, index in zip(removed, added, strict=True))
        else:
            result += removed if is_watched else after[new_at:new_match]
        result += after[new_match : new_match + 1]
        old_at, new_at = old_match + 1, new_match + 1
    return "".join(result).rstrip() if has_kept_any else new


def _around(after: list[str], index: int, removed: list[str]) -> list[int]:
    """Returns the places of the words beside text that is gone: those on its line, if it was only part of one."""
    began_line = index == 0 or "\n" in after[index - 1]
    if began_line and index < len(after) and "\n" not in removed[-1]:
        return [index]
    return [index - 1, index]


def _keys(words: list[str]) -> list[str]:
    """Returns words in a form in which a figure such as 1,299.00 equals the number that was read from it."""
    stripped = (word.rstrip() for word in words)
    return [re.sub(r"\D", "", re.sub(r"[.,]0{1,2}$", "", one)) if _FIGURE.fullmatch(one) else one for one in stripped]
