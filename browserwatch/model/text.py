"""Normalises page text, so that it can be compared and shown safely."""

import re
import unicodedata

import regex

# Zero-width and direction marks, soft hyphens, and control characters that are not white space.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# NFC takes quadratic time on a run of combining marks. As in Unicode's stream-safe format, U+034F breaks up long runs.
_MANY_MARKS = regex.compile(r"[^\P{M}\u034f]{30}(?=[^\P{M}\u034f])")


class TextWithIcons(str):
    """Text in which icons stand as `[name]`. It is stored and compared as any other text."""

    without_icons: str


def normalise(text: str) -> str:
    """Returns the text in NFC, with trimmed lines, single spaces, and no empty lines or invisible characters."""
    text = _LONE_SURROGATE.sub("\ufffd", _INVISIBLE.sub("", text))
    text = text if text.isascii() else _MANY_MARKS.sub("\\g<0>\u034f", text)
    trimmed = (" ".join(line.split()) for line in text.split("\n"))
    return unicodedata.normalize("NFC", "\n".join(filter(None, trimmed)))


def one_line(text: str, max_length: int | None = None) -> str:
    """Returns the normalised text on one line, cut with an ellipsis if it is longer than `max_length`."""
    if max_length is None:
        return normalise(text).replace("\n", " ")
    line = one_line(text[: max_length * 20])
    return line if len(line) <= max_length else line[: max_length - 1].rstrip() + "…"


def counted(count: int, noun: str) -> str:
    """Returns a count with its noun, such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
