"""Makes page text comparable and harmless."""

import re
import unicodedata

# Zero-width and direction marks, soft hyphens, and control characters that are not white space.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def normalise(text: str) -> str:
    """Trimmed lines with single spaces, none of them empty, in NFC."""
    text = _HALF_CHARACTER.sub("\ufffd", _INVISIBLE.sub("", text))
    trimmed = (" ".join(line.split()) for line in text.split("\n"))
    return unicodedata.normalize("NFC", "\n".join(filter(None, trimmed)))


def one_line(text: str, most: int | None = None) -> str:
    """On a single line, and cut with an ellipsis if longer than `most` characters."""
    if most is None:
        return normalise(text).replace("\n", " ")
    line = one_line(text[: most * 20])
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
