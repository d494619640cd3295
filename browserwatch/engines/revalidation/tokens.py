"""Recognises tokens: nonces, request ids and session keys, which are random and say nothing."""

import re
import secrets
import string

_CHARACTERS = rb"[A-Za-z0-9_+/=%.-]"
_RUN, _UNDOTTED_RUN = re.compile(_CHARACTERS + b"*"), re.compile(rb"[A-Za-z0-9_+/=%-]*")
_WORD, _WORD_END = re.compile(rb"[A-Za-z0-9]*"), re.compile(rb"[A-Za-z0-9]*\Z")
_JWT = re.compile(rb"eyJ[\w-]+\.[\w-]+\.[\w-]+")
_DATE = re.compile(rb"\d{4}-\d\d-\d\dT|^\d{8}T\d{4}")
_DECIMAL = re.compile(rb"-?\d+\.\d+(?:[eE][-+]?\d+)?")
# A longer one may well be encrypted content. A shorter one, or one of fewer digits, may be a code or a count.
_MIN_LENGTH, _MAX_LENGTH, _MIN_DIGITS = 8, 200, 14
_MAX_JWT_LENGTH = 4000

# The start of a token, its end in the old text, and its end in the new one, each counted from the first difference.
Extent = tuple[int, int, int]


def extent(before: bytes, old: bytes, new: bytes) -> Extent | None:
    """Finds the token in which two texts start to differ. `before` is what they share up to there."""
    if (at := before.rfind(b"eyJ", -_MAX_JWT_LENGTH)) >= 0:
        # The claims are a second part that starts as the first does.
        at = max(before.rfind(b"eyJ", -_MAX_JWT_LENGTH, at), 0) if before[at - 1 : at] == b"." else at
        shared = before[at:]
        then, now = (_JWT.match(shared + text[:_MAX_JWT_LENGTH]) for text in (old, new))
        if then and now and min(then.end(), now.end()) > len(shared):
            return -len(shared), then.end() - len(shared), now.end() - len(shared)

    word = _WORD_END.search(before[-_MAX_LENGTH:])
    shared = word[0] if word else b""
    ends = [_run_end(_RUN, text) for text in (old, new)]
    if ends[0] == ends[1]:
        ends = [_end_of_last_difference(old[: ends[0]], new[: ends[0]])] * 2
    else:
        ends = [_run_end(_UNDOTTED_RUN, text) for text in (old, new)]
    one, other = shared + old[: ends[0]], shared + new[: ends[1]]
    # A counter, or encoded data with a time in it, stays mostly the same.
    differing = sum(a != b for a, b in zip(one, other, strict=False))
    is_random = 2 * differing >= min(len(one), len(other))
    return (-len(shared), ends[0], ends[1]) if is_random and is_token(one) and is_token(other) else None


def read(text: bytes, start: int, length: int | None) -> bytes | None:
    """Returns the token at that place, if there is one. With no `length`, it goes as far as it can."""
    if jwt := _JWT.match(text, start, start + _MAX_JWT_LENGTH):
        return jwt[0]
    found = (_UNDOTTED_RUN if length is None else _RUN).match(text, start, start + (length or _MAX_LENGTH + 1))
    return found[0] if found and is_token(found[0]) and length in (None, len(found[0])) else None


def is_token(text: bytes) -> bool:
    if not _MIN_LENGTH <= len(text) <= _MAX_LENGTH or _DATE.search(text):
        return False
    if text.isdigit():
        return len(text) >= _MIN_DIGITS
    has_digit, has_letter = (bool(re.search(pattern, text)) for pattern in (rb"\d", rb"[A-Za-z]"))
    # Words, such as a product's slug, have long runs of small letters and few capitals.
    is_worded = re.fullmatch(rb"(?:[A-Z]?[a-z]{3,}|\d{1,4})(?:[-_./]?(?:[A-Z]?[a-z]{3,}|\d{1,4}))*+", text)
    is_hex = re.fullmatch(rb"[0-9a-f-]+", text)
    return has_letter and (has_digit or len(text) >= 2 * _MIN_LENGTH) and bool(is_hex or not is_worded)


def is_in_decimal(text: bytes, start: int, length: int) -> bool:
    """Returns whether the characters at that place end a number with a decimal point."""
    has_point_before = start >= 2 and text[start - 1 : start] == b"."
    return bool(_DECIMAL.fullmatch(text, start - 2 * has_point_before, start + length))


def another_like(token: str) -> str:
    """Returns a random token of the same build. A UUID keeps its version."""
    is_hex = re.fullmatch(r"[0-9a-f-]+", token) and not token.isdecimal()
    alphabets = ["0123456789abcdef"] if is_hex else [string.digits, string.ascii_lowercase, string.ascii_uppercase]
    is_uuid = re.fullmatch(r"\w{8}-\w{4}-\w{4}-\w{4}-\w{12}", token)
    return "".join(
        old if is_uuid and place in (14, 19) else secrets.choice(next((one for one in alphabets if old in one), old))
        for place, old in enumerate(token)
    )


def _run_end(pattern: re.Pattern[bytes], text: bytes) -> int:
    found = pattern.match(text, 0, 2 * _MAX_LENGTH)
    return found.end() if found else 0


def _end_of_last_difference(one: bytes, other: bytes) -> int:
    """Returns where the token ends in two runs of one length. What follows a dot that both have is no part of it."""
    stop = next((at for at, pair in enumerate(zip(one, other, strict=True)) if pair == (46, 46)), len(one))
    last = max((at for at in range(stop) if one[at] != other[at]), default=0)
    return _run_end(_WORD, one[last + 1 :]) + last + 1 if one else 0
