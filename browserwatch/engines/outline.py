"""Outlines how a page's content is built, so that another page in its place can be told from a change of it."""

import re
from collections.abc import Iterator
from itertools import islice
from zlib import crc32

from selectolax.lexbor import LexborHTMLParser, LexborNode

from browserwatch.model.recordings import Outline
from browserwatch.model.request_keys import without_numbers

MAX_HTML_CHARACTERS = 1_000_000
# The share of their elements that two pages from one template have in common.
SAME_TEMPLATE = 0.5
_MAX_TAGS, _MAX_KEPT = 10_000, 300
# Every page of a site has these, so they say nothing about which page it is.
_CHROME_TAGS = frozenset({"nav", "header", "footer", "aside", "dialog", "iframe", "noscript", "template", "style"})
_CHROME_NAME = re.compile(
    r"(?:^|\s)(?:site|page|main|global|top)?[-_]?(?:nav|navbar|navigation|header|footer|menu|sidebar|banner|contentinfo)(?:\s|$)"
    r"|cookie|consent",
    re.IGNORECASE,
)
# Their insides are drawings, code or menus.
_OPAQUE_TAGS = frozenset({"svg", "script", "select", "a"})


def outline_of(html: str) -> Outline:
    # Parsing deeply nested tags takes quadratic time, so only so many are parsed.
    last_tag = next(islice(re.finditer("<[a-zA-Z]", html[:MAX_HTML_CHARACTERS]), _MAX_TAGS, None), None)
    document = LexborHTMLParser(html[: last_tag.start() if last_tag else MAX_HTML_CHARACTERS])
    elements, texts = dict[int, None](), dict[int, None]()
    for parent, node in _content(document.css_first("main, [role=main]") or document.body):
        if node.is_text_node:
            if words := without_numbers(" ".join((node.text_content or "")[:500].split())).strip():
                texts[_checksum(words)] = None
        else:
            elements[_checksum(f"{parent} > {_signature(node)}")] = None
    return Outline(frozenset(islice(elements, _MAX_KEPT)), frozenset(islice(texts, _MAX_KEPT)))


def is_same_build(old: Outline, new: Outline, same_template: float = SAME_TEMPLATE) -> bool:
    """Returns whether two outlines are of one page, or of pages from one template."""
    elements, texts = len(old.elements & new.elements), len(old.texts & new.texts)
    # One element in common, such as a heading, says nothing.
    is_same_template = elements > 1 and elements >= same_template * len(old.elements | new.elements)
    keeps_its_content = texts > 0 and 2 * texts >= len(old.texts)
    # A listing that has run empty is still the same page.
    is_what_remains = texts > 0 and 2 * texts >= len(new.texts) and 2 * elements >= len(new.elements)
    return old.elements == new.elements or is_same_template or keeps_its_content or is_what_remains


def _content(root: LexborNode | None) -> Iterator[tuple[str, LexborNode]]:
    """Yields the content's elements and texts, outer ones first, each with its parent's signature."""
    parents = [("", root)] if root else []
    for signature, parent in parents:
        for node in parent.iter(include_text=True):
            if node.is_text_node:
                yield signature, node
            elif node.is_element_node and not _is_chrome(node):
                yield signature, node
                if node.tag not in _OPAQUE_TAGS:
                    parents.append((_signature(node), node))


def _is_chrome(element: LexborNode) -> bool:
    names = " ".join(element.attributes.get(name) or "" for name in ("id", "class", "role"))
    return element.tag in _CHROME_TAGS or bool(_CHROME_NAME.search(names[:300]))


def _signature(element: LexborNode) -> str:
    attributes = element.attributes
    names = (attributes.get("class") or attributes.get("id") or "")[:300].split()
    return without_numbers(".".join([element.tag or "", *names[:2]]))


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))
