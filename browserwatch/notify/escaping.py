"""Keeps page text from becoming a link or a mention in programs that look for them in plain text.

A zero-width space goes wherever one would form. The text looks the same.
"""

import re
from bisect import bisect_right
from itertools import pairwise

from browserwatch.model.diffs import Line

BREAK = "\u200b"
_WEAK_SPOT = re.compile(
    r"""
      (?<=@)(?=\S)                                # @everyone, someone@example.com
    | (?<=<)(?=[!\#])                             # <!channel>, <#123>
    | (?<=:)(?=[/\\]) | (?<=/)(?=/)               # https://
    | (?<=\btel:) | (?<=\bsms:)
    | (?<=\w[.。])(?=[^\W\d_]{2}) | (?<=www\.)     # example.com
    | (?<=\d\.)(?=\d{1,3}\.\d{1,3}\.\d)           # 192.0.2.1
    | (?<=\])(?=\()                               # [label](address)
    | (?<=`)                                      # the end of a code block
    | (?<==)(?=\?)                                # an encoded word in a mail header
    """,
    re.VERBOSE | re.IGNORECASE,
)


def inert(text: str) -> str:
    return _WEAK_SPOT.sub(BREAK, text)


def inert_line(line: Line) -> Line:
    """A link may run across parts, so the line is searched as a whole."""
    spots = [spot.start() for spot in _WEAK_SPOT.finditer(line.text)]
    parts, start = [], 0
    for text, changed in line.parts:
        end = start + len(text)
        cuts = [spot - start for spot in spots[bisect_right(spots, start) : bisect_right(spots, end)]]
        parts.append((BREAK.join(text[one:other] for one, other in pairwise([0, *cuts, len(text)])), changed))
        start = end
    return Line(line.kind, tuple(parts))
