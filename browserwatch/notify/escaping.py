"""Keeps page text from becoming a link or a mention in programs that look for them in plain text.

A zero-width space goes wherever one would form. The text looks the same.
"""

import re
from bisect import bisect_right
from itertools import pairwise

from browserwatch.model.diffs import Line

ZERO_WIDTH_SPACE = "\u200b"
_BREAK_POINT = re.compile(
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


def break_links(text: str) -> str:
    """Returns the text with a zero-width space inside each link and mention."""
    return _BREAK_POINT.sub(ZERO_WIDTH_SPACE, text)


def break_links_in_line(line: Line) -> Line:
    """Does the same for a line of a diff. A link may run across parts, so the line is searched as a whole."""
    points = [point.start() for point in _BREAK_POINT.finditer(line.text)]
    parts, start = [], 0
    for text, changed in line.parts:
        end = start + len(text)
        cuts = [point - start for point in points[bisect_right(points, start) : bisect_right(points, end)]]
        parts.append(
            (ZERO_WIDTH_SPACE.join(text[one:other] for one, other in pairwise([0, *cuts, len(text)])), changed)
        )
        start = end
    return Line(line.kind, tuple(parts))
