"""Keeps page text from becoming a link or a mention in programs that look for them in plain text.

A zero-width space goes wherever one would form. The text looks the same.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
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
_MENTION_POINT = re.compile(r"(?<=(?<!\w)@)(?=\S)|(?<=<)(?=[!#])|(?<=\])(?=\()")


def break_links(text: str) -> str:
    """Returns the text with a zero-width space inside each link and mention."""
    return _BREAK_POINT.sub(ZERO_WIDTH_SPACE, text)


def break_mentions(text: str) -> str:
    """Returns the text with a zero-width space inside each mention. Addresses stay as they are."""
    return _MENTION_POINT.sub(ZERO_WIDTH_SPACE, text)


def break_links_in_parts(parts: Sequence[tuple[str, bool]]) -> list[str]:
    """Breaks each link and mention that page text has a share in. Each part says whether it is page text."""
    points = [point.start() for point in _BREAK_POINT.finditer("".join(text for text, _ in parts))]
    broken, start = [], 0
    for text, is_page_text in parts:
        end = start + len(text)
        inside = points[bisect_left(points, start) : bisect_right(points, end)] if is_page_text else []
        cuts = [0, *(point - start for point in inside), len(text)]
        broken.append(ZERO_WIDTH_SPACE.join(text[one:other] for one, other in pairwise(cuts)))
        start = end
    return broken


def break_links_in_line(line: Line) -> Line:
    """Breaks the links and mentions in a line of a diff. One may run across parts, so it is searched as a whole."""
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
