"""Reads the text and the JSON of files to import, within limits."""

import json
import re
from collections import Counter
from typing import IO, Any

from browserwatch.model.errors import UserError

MAX_BYTES = 50_000_000

# Strings are matched so that nothing inside one is taken for a comment or a last comma.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")
_ADVICE = {
    "Invalid \\": "In JSON, each backslash of a regex is written twice.",
    "Expecting ','": 'Add the missing comma or bracket, and write a quote inside text as \\".',
    "Expecting property name": "Put double quotes around each key.",
}


def read_limited(file: IO[bytes], name: str) -> bytes:
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise UserError(f"{name} is over {MAX_BYTES // 10**6} MB, which is more than can be imported. Split it.")
    return content


def parse_json(text: str, name: str) -> Any:
    """Parses JSON as people leave it after editing, with comments and trailing commas. Repeated keys are refused."""

    def blank_out(found: re.Match[str]) -> str:
        return found[1] or re.sub(".", " ", found[0])

    def reject_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise UserError(f"{name}: `{key}` is repeated, so one would be lost. Remove or rename one.")
        return mapping

    try:
        strict = _LAST_COMMA.sub(blank_out, _COMMENT.sub(blank_out, text))
        return json.loads(strict, strict=False, object_pairs_hook=reject_duplicates)
    except json.JSONDecodeError as error:
        advice = next((advice for clue, advice in _ADVICE.items() if clue in error.msg), "Check quotes and brackets.")
        raise UserError(
            f"{name}:{error.lineno}: This is not valid JSON: {error.msg} (column {error.colno}). {advice}"
        ) from None
    except (RecursionError, ValueError):
        raise UserError(f"{name} is nested too deeply, or has a number that is too long. Remove that part.") from None
