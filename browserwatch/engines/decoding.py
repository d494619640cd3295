"""Decodes a response's bytes as a browser does, by the WHATWG Encoding Standard."""

import codecs
from contextlib import suppress

from w3lib.encoding import html_to_unicode, http_content_type_encoding

_PRIVATE_USE = 0xF700
_KEEP_BYTES = "browserwatch.keep_bytes"


def decode(body: bytes, content_type: str) -> str:
    """Returns the text. The encoding comes from a byte order mark, the header, a declaration in markup, or a guess.

    A browser shows every undecodable byte as U+FFFD, which would hide a change from one to another. Here each becomes
    a private-use character of its own, which can be stored, and can't be taken for a digit or break JSON.
    """
    if not http_content_type_encoding(content_type) and _is_utf_8_by_default(body, content_type.lower()):
        content_type = "text/plain; charset=utf-8"
    encoding, text = html_to_unicode(content_type, body)
    if "\ufffd" not in text:
        return text
    # The standard gives a few unsafe encodings, such as ISO-2022-KR, no decoder at all.
    return body.decode("ascii" if encoding == "replacement" else encoding, _KEEP_BYTES).removeprefix("\ufeff")


def _is_utf_8_by_default(body: bytes, content_type: str) -> bool:
    """JSON always is. In other text that isn't markup, a <meta> tag is only content and declares nothing."""
    if "json" in content_type:
        return True
    if content_type and "html" not in content_type and "xml" not in content_type:
        with suppress(UnicodeDecodeError):
            body.decode()
            return True
    return False


def _keep_bytes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(_PRIVATE_USE + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_KEEP_BYTES, _keep_bytes)
