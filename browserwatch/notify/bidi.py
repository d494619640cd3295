"""Keeps right-to-left text from reordering what stands around it, by Unicode's directional isolates."""

import re
import unicodedata

_FIRST_STRONG, _LEFT_TO_RIGHT, _END = "\u2068", "\u2066", "\u2069"


def isolate(text: str) -> str:
    """Returns the text in an isolate if any of it runs from right to left, and otherwise as it is."""
    return f"{_FIRST_STRONG}{text}{_END}" if _has_right_to_left(text) else text


def left_to_right(text: str) -> str:
    """Returns text whose isolated parts run from left to right, as an arrow between them needs, in any paragraph."""
    return f"{_LEFT_TO_RIGHT}{text}{_END}" if _FIRST_STRONG in text else text


def cut(text: str, length: int) -> str:
    """Returns the text, cut with "…" if it is longer, but never within a number or with an isolate left open."""
    if len(text) <= length:
        return text
    start = text[: length - 1]
    if re.match(r"[.,]?\d", text[length - 1 :]):
        start = start.rstrip("0123456789.,")
    still_open = start.count(_FIRST_STRONG) + start.count(_LEFT_TO_RIGHT) - start.count(_END)
    return f"{start.rstrip()}…{_END * still_open}"


def _has_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(one) in ("R", "AL", "AN") for one in text)
