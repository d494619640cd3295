"""Text with links, in which page text is already inert. Each channel writes it in its own format."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from browserwatch.notify.bidi import cut
from browserwatch.notify.escaping import break_links


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    url: str = ""
    # A template's author wrote it, so its mentions and formatting go as they are.
    is_authors: bool = False


Spans = tuple[Span, ...]


def linked(text: str, urls: Mapping[str, str]) -> Spans:
    """Returns page text with its own links broken, and with each key of `urls` in it leading to that address."""
    pieces = re.split(f"({'|'.join(map(re.escape, urls))})", text) if urls else [text]
    return tuple(Span(break_links(piece), urls.get(piece, "")) for piece in pieces if piece)


def plain(spans: Iterable[Span], with_urls: bool = False) -> str:
    """Returns the bare text. With `with_urls`, the addresses that it doesn't show follow it."""
    spans = tuple(spans)
    urls = [span.url for span in spans if with_urls and span.url and span.url != span.text]
    return " ".join(["".join(span.text for span in spans), *urls])


def shortened(spans: Spans, length: int) -> Spans:
    """Returns the start of the text, ending in "…" if it is cut. An address that is shown is kept whole."""
    for index, span in enumerate(spans):
        if span.url == span.text:
            continue
        if len(span.text) > length:
            return (*spans[:index], replace(span, text=cut(span.text, max(length, 1))))
        length -= len(span.text)
    return spans
