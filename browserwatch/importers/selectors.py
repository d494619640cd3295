"""Turns other tools' selectors into ones that a browser takes, and combines them."""

import json
import re

from cssselect import GenericTranslator, SelectorError

from browserwatch.importers.drafts import Unsupported

_QUOTED = r"""'[^']*'|"[^"]*\""""
_BY_TEXT = re.compile(r":(?:-soup-contains|has-text|contains)\(")
_PLAYWRIGHT_ONLY = re.compile(r">>|^[\w:-]+=|:(?:visible|text|text-is|text-matches|nth-match|near)\b")
# The functions and node tests of XPath 1.0, which is what browsers have.
_XPATH_WORDS = {
    *("last", "position", "count", "id", "local-name", "namespace-uri", "name", "string", "concat", "starts-with"),
    *("contains", "substring-before", "substring-after", "substring", "string-length", "normalize-space", "translate"),
    *("boolean", "not", "true", "false", "lang", "number", "sum", "floor", "ceiling", "round", "text", "node"),
    *("comment", "processing-instruction", "and", "or", "div", "mod"),
}


def is_xpath(selector: str) -> bool:
    return selector.startswith(("/", "(", "xpath:"))


def from_css(css: str) -> str:
    """Returns the CSS, or XPath if it finds nodes by their text, which browsers' CSS can't do."""
    css = css.strip()
    if _BY_TEXT.search(css):
        return as_xpath(_BY_TEXT.sub(":contains(", css))
    if _PLAYWRIGHT_ONLY.search(re.sub(_QUOTED, "", css)):
        raise Unsupported("its selector is neither CSS nor XPath. Write it as one of them.")
    return css


def from_xpath(path: str) -> str:
    path = re.sub(r"^\.(?=//)", "", path.strip())
    for function in re.findall(r"(?<![\w-])((?:\w+:)?[A-Za-z][\w-]*+)\s*\(", re.sub(_QUOTED, "''", path)):
        if function not in _XPATH_WORDS:
            raise Unsupported(f"browsers have XPath 1.0, which has no {function}(). Write the selector without it.")
    return path if is_xpath(path) else f"xpath:{path}"


def from_playwright(selector: str) -> str:
    engine, _, rest = selector.strip().partition("=")
    if engine == "text":
        return by_text(rest.strip("'\""))
    if engine == "xpath" or is_xpath(engine):
        return from_xpath(selector.strip().removeprefix("xpath=").removeprefix("xpath:"))
    return from_css(rest if engine == "css" else selector)


def by_attribute(name: str, value: str) -> str:
    if name == "id" and re.fullmatch(r"[A-Za-z_][\w-]*", value):
        return f"#{value}"
    return f"[{name}={json.dumps(value, ensure_ascii=False)}]"


def by_text(text: str, within: str | None = None) -> str:
    """Returns a selector for the innermost nodes that contain the text, in any letter case."""
    wanted = " ".join(text.split()).lower()
    letters = "".join(dict.fromkeys(one for one in wanted if one != one.upper() and len(one.upper()) == 1))
    folded = f"translate(normalize-space(), {quoted(letters.upper())}, {quoted(letters)})"
    holds = f"contains({folded}, {quoted(wanted)})"
    return f"({as_xpath(within)})[{holds}]" if within else f"//body//*[{holds}][not(*[{holds}])]"


def nested(outer: str, inner: str) -> str:
    """Returns a selector for what `inner` finds within the nodes of `outer`, those nodes included."""
    if not is_xpath(outer) and not is_xpath(inner):
        return f":is({inner}):is({outer}, :is({outer}) *)"
    branches = [branch.strip() for branch in _branches(as_xpath(inner))]
    if not all(branch.startswith("//") for branch in branches):
        raise Unsupported("it can't be joined to the selector before it. Write both as one.")
    return " | ".join(
        f"({as_xpath(outer)})/descendant-or-self::{branch[2:]}".replace("self::@", "self::*/@") for branch in branches
    )


def union(selectors: list[str]) -> str:
    """Returns a selector for the nodes of all these selectors."""
    if len(selectors) > 1 and any(map(is_xpath, selectors)):
        return from_xpath(" | ".join(map(as_xpath, selectors)))
    return ", ".join(selectors)


def sliced(selector: str, skip: int, most: int) -> str:
    """Returns a selector that skips the first `skip` matches and takes `most`. 0 means no limit."""
    bounds = [f"position() > {skip}"] * bool(skip) + [f"position() <= {skip + most}"] * bool(most)
    return f"({as_xpath(selector)})[{' and '.join(bounds)}]" if bounds else selector


def as_xpath(selector: str) -> str:
    if is_xpath(selector):
        return selector.removeprefix("xpath:")
    try:
        return GenericTranslator().css_to_xpath(selector, prefix="//")
    except (SelectorError, RecursionError):
        raise Unsupported("its CSS can't be written as XPath, which it would take. Simplify the selector.") from None


def as_script(selector: str) -> str:
    """Returns a JavaScript expression for an array of the selector's nodes."""
    if not is_xpath(selector):
        return f"[...document.querySelectorAll({json.dumps(selector)})]"
    found = (
        f"document.evaluate({json.dumps(as_xpath(selector))}, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE)"
    )
    return f"((all) => Array.from({{length: all.snapshotLength}}, (_, at) => all.snapshotItem(at)))({found})"


def quoted(text: str) -> str:
    """Returns the text as an XPath string literal."""
    return GenericTranslator.xpath_literal(text)


def _branches(path: str) -> list[str]:
    """Splits an XPath union into its paths."""
    branches, depth = [""], 0
    for token in re.findall(rf"{_QUOTED}|.", path, re.DOTALL):
        depth += (token in "([") - (token in ")]")
        if token == "|" and depth == 0:
            branches.append("")
        else:
            branches[-1] += token
    return branches
