"""Tells what kind of thing a body is, and describes it for a recording."""

import hashlib
import re
from dataclasses import replace
from typing import Any

from browserwatch.model import json_fields, limits
from browserwatch.model.recordings import BodyKind, Input, InputKind

_PAGE_START = re.compile(rb"<!doctype html|<html[\s>]", re.IGNORECASE)
_SCALAR = re.compile(rb"null|true|false|-?[\d.]+|\"[^\n]*\"")
_SNIFFED_BYTES = 1024
_ERROR_FIELD = re.compile(r"err(or)?_?(message|msg|description)?", re.IGNORECASE)
_ENVELOPE_FIELD = re.compile(
    r"(error_?|status_?)?code|message|msg|details?|success|ok|timestamp|retry_?after|(request|trace)_?id", re.IGNORECASE
)


def with_body(answered: Input, body: bytes) -> Input:
    """Returns the input with its body's kind, size and digest. One that is too large to keep has no digest."""
    fits = len(body) <= limits.RECORDED_BODY_BYTES
    kind = _kind(answered, body, parses=fits)
    return replace(
        answered,
        body_kind=kind,
        size=len(body),
        is_closed=kind == "page" and (b"</html" in body or b"</HTML" in body),
        digest=hashlib.sha256(body).hexdigest() if fits else "",
    )


def kind_from_headers(kind: InputKind, status: int, headers: dict[str, str]) -> BodyKind:
    """Returns what can be told of a body that has not been read."""
    if status in (204, 205) or headers.get("content-length") == "0":
        return "empty"
    return "html" if kind in ("script", "stylesheet") and "html" in headers.get("content-type", "") else "unknown"


def _kind(answered: Input, body: bytes, parses: bool) -> BodyKind:
    start = body[:_SNIFFED_BYTES].removeprefix(b"\xef\xbb\xbf").strip()
    if not start and len(body) <= _SNIFFED_BYTES:
        return "empty"
    if start.startswith((b"{", b"[")):
        if not parses:
            return "unknown"
        try:
            document = json_fields.parse(body)
        except (ValueError, RecursionError):
            return "text"
        if _has_graphql_errors(document):
            return "errors"
        # When the watched address itself answers so, that is what the user is reading.
        return "error" if answered.kind == "data" and _is_only_an_error(document) else "json"
    if start.startswith(b"<") and _PAGE_START.search(start):
        return "page"
    if start.startswith(b"%PDF-") or b"\0" in start:
        return "binary"
    if _SCALAR.fullmatch(start):
        return "scalar"
    return "html" if "html" in answered.headers.get("content-type", "") else "text"


def _has_graphql_errors(document: Any) -> bool:
    """A client may send several operations at once, and then gets a list of results."""
    for result in document[:20] if isinstance(document, list) else [document]:
        errors = result.get("errors") if isinstance(result, dict) else None
        is_graphql = isinstance(result, dict) and result.keys() <= {"data", "errors", "extensions", "meta"}
        if (
            is_graphql
            and isinstance(errors, list)
            and any(isinstance(one, dict) and "message" in one for one in errors)
        ):
            return True
    return False


def _is_only_an_error(document: Any) -> bool:
    """Returns whether JSON reports an error and brings no data, as many APIs do with status 200."""
    if not isinstance(document, dict):
        return False
    has_error = False
    for name, value in document.items():
        if _ERROR_FIELD.fullmatch(name):
            has_error |= value is True or (isinstance(value, str | dict) and bool(value))
        elif name == "status":
            # Any other status, such as "degraded", is data.
            if not re.fullmatch(r"error|fail(ed|ure)?|[45]\d\d", str(value), re.IGNORECASE):
                return False
        elif value is not None and not _ENVELOPE_FIELD.fullmatch(name):
            return False
    return has_error
