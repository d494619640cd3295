"""Escapes a template's value for the place where it stands, so that it is only ever data there.

Each function takes the value and the text that comes before it, and raises TemplateError if the value can't be made
harmless in that place.
"""

import html
import json
import re
from urllib.parse import quote

from browserwatch.model.templates import TemplateError

_XPATH = re.compile(r"/|\(|\.\.?/|xpath:")
_OPEN_HOST = re.compile(r"(?:[A-Za-z]+:)?//[^/?#]*")
_URL_SYNTAX = "/?#[]@!$&'()*+,;=:%"
_SELECTOR_CALL = re.compile(r"(?:\bquerySelector(?:All)?|\bclosest|\bmatches|\$)\(\s*\Z")
_CSS_STRINGS = re.compile(r"""\\.|"(?:\\.|[^"\\])*+("?)|'(?:\\.|[^'\\])*+('?)""", re.DOTALL)
_SCRIPT_STRINGS = re.compile(rf"//[^\n]*|/\*.*?\*/|{_CSS_STRINGS.pattern}|`(?:\\.|[^`\\])*+(`?)", re.DOTALL)
_XPATH_STRINGS = re.compile(r""""[^"]*+("?)|'[^']*+('?)""")
_NUMBER = re.compile(r"(0|[1-9][0-9]{0,14})(\.[0-9]+)?")


def in_text(value: str, before: str) -> str:
    return value


def in_address(value: str, before: str, keep: str = "") -> str:
    """Percent-encodes a value, apart from the characters in `keep`.

    At the start it is a whole address. Right after a host, it may be a whole path.
    """
    if not before:
        return quote(value.strip(), safe=_URL_SYNTAX) if re.search(r"[\s{}\\]", value) else value
    if _OPEN_HOST.fullmatch(before):
        if value.startswith("/") and before[-1].isalnum():
            return quote(value, safe=_URL_SYNTAX)
        if not re.fullmatch(r"[\w.-]*(:[0-9]+)?", value):
            raise _unfit(value, "the host of an address")
        return value
    if value in (".", "..") and "?" not in before:
        raise _unfit(value, "the path of an address")
    return quote(value, safe=keep)


def as_rest_of_address(value: str, before: str) -> str:
    """Keeps a value's slashes, query and escapes. It still can't change the host that comes before it."""
    return in_address(value, before, _URL_SYNTAX)


def in_selector(value: str, before: str) -> str:
    if _XPATH.match(before):
        # XPath has no escapes.
        opened = _open_string(before, _XPATH_STRINGS)
        if opened[0][0] in value if opened else not re.fullmatch(r"[\w-]*", value):
            raise _unfit(value, "that place in an XPath")
        return value
    starts_name = before.endswith(("#", ".")) and not _open_string(before, _CSS_STRINGS)
    return re.sub(r"^[0-9]|[^\w-]" if starts_name else r"[^\w-]", lambda one: f"\\{ord(one[0]):06x} ", value)


def in_script(value: str, before: str) -> str:
    """Returns a string's contents inside quotes, and a number or a whole string elsewhere.

    Everything but letters and digits is escaped, so even where the quotes are misjudged a value can't end a string.
    """
    opened = _open_string(before, _SCRIPT_STRINGS)
    if opened and _SELECTOR_CALL.search(before[: opened.start()][-100:]):
        value = in_selector(value, opened[0][1:])
    elif not opened and _NUMBER.fullmatch(value):
        return value
    escaped = re.sub(r"[^A-Za-z0-9]", lambda one: f"\\u{{{ord(one[0]):x}}}", value)
    return escaped if opened else f'"{escaped}"'


def in_body(value: str, before: str) -> str:
    """Escapes a value for a body that is written as JSON, XML or a form, which its start tells apart."""
    if before.lstrip().startswith(("{", "[")):
        if _open_string(before, re.compile(r'"(?:\\.|[^"\\])*+("?)', re.DOTALL)):
            return json.dumps(value)[1:-1]
        return value if _NUMBER.fullmatch(value) else json.dumps(value)
    if before.lstrip().startswith("<"):
        return html.escape(value)
    return quote(value, safe="") if re.match(r"[^\s=]+=", before) else value


def _open_string(before: str, strings: re.Pattern[str]) -> re.Match[str] | None:
    """Returns the quoted string that the text ends inside, if it does."""
    return next((one for one in strings.finditer(before) if "" in one.groups()), None)


def _unfit(value: str, place: str) -> TemplateError:
    return TemplateError(f"{value[:60]!r} can't stand in {place}. Correct the value, or move the template.")
