"""Imports a list with one address on each line."""

import re

from browserwatch.importers.drafts import MonitorDraft, ParsedFile, Unsupported

_WITH_SCHEME = re.compile(r"[A-Za-z][\w+.-]*://")
_BARE = re.compile(r"(?:[\w-]+\.)+[^\W\d_]{2,}(?::\d+)?(?:[/?#]\S*)?")


def read(text: str) -> ParsedFile:
    drafts = []
    for number, line in enumerate(text.split("\n"), 1):
        # A spreadsheet pads its rows with separators, and quotes a cell that holds one.
        line = line.strip().strip(",;\t").strip()
        if line.strip('",; \t') and not line.startswith("#"):
            drafts.append(draft := MonitorDraft(f"line {number}"))
            with draft.required():
                _fill(draft, line)
    return ParsedFile("a list of addresses", drafts)


def _fill(draft: MonitorDraft, line: str) -> None:
    parts = re.fullmatch(
        r"""(?:[-*•]\s+|\d+[.)]\s+)?(?:["'<](?P<quoted>[^\s"<>]+)["'>]|(?P<bare>\S+))(?P<rest>.*)""", line, re.DOTALL
    )
    assert parts
    draft.keys["url"] = address(draft, parts["quoted"] or parts["bare"])
    header = "If the file has columns, put a header such as `url,name` above them."
    if parts["rest"].strip() and not parts["rest"].lstrip().startswith("#"):
        draft.notes.append(f"What follows the address was left out. {header}")
    if parts["bare"] and re.search("[,;]", parts["bare"]):
        draft.notes.append(f"A comma or semicolon was taken as part of the address. {header}")


def address(draft: MonitorDraft, typed: str) -> str:
    """Returns the address, adding https:// if it has no scheme."""
    if _WITH_SCHEME.match(typed):
        return typed
    if not _BARE.fullmatch(typed):
        raise Unsupported("it is not a web address, like https://example.com/page.")
    draft.notes.append("The address has no scheme, so https:// was put before it.")
    return f"https://{typed}"
