"""What the in-page code is asked about a monitor, and what its answer means."""

from dataclasses import replace
from html.parser import HTMLParser
from typing import Any

from browserwatch.extract.products import ProductData
from browserwatch.extract.values import Matches
from browserwatch.model import limits
from browserwatch.model.errors import BadSelector, Failure, ReadError, Unmatched
from browserwatch.model.monitor import HtmlChunk, Monitor

PageQuery = dict[str, Any]
QueryResult = dict[str, Any]

_VOID_TAGS = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr")


def frames_of(monitor: Monitor) -> list[str]:
    return list(dict.fromkeys(spec.frame for spec in monitor.values.values() if spec.frame))


def selectors_of(monitor: Monitor) -> list[str]:
    """For each value that has one, the selector that is looked up in the page itself."""
    return [found for spec in monitor.values.values() if (found := spec.frame or spec.rows or spec.select)]


def question(monitor: Monitor, frame: str | None = None) -> PageQuery:
    """For the values that lie in one frame, or in the page itself."""
    return {
        "values": {
            name: spec.model_dump(exclude={"alert"}, exclude_defaults=True)
            for name, spec in monitor.values.items()
            if spec.frame == frame and not spec.reads_response
        },
        "exclude": [part for one in monitor.exclude for part in (_trees(one) if isinstance(one, HtmlChunk) else [one])],
        "wait_for": [] if frame else list(monitor.wait_for),
        "javascript": monitor.javascript,
        "mostText": limits.TEXT_CHARACTERS,
        "mostRows": limits.ROWS,
    }


def presence(selector: str) -> PageQuery:
    """Asks only whether a selector is visible."""
    return {"values": {}, "exclude": [], "wait_for": [selector]}


def bad_selector(complaint: str) -> ReadError:
    return ReadError.of(BadSelector("not_found", f"{complaint}. Correct the selector."))


def findings(answer: QueryResult) -> dict[str, Matches]:
    if "bad_selector" in answer:
        raise bad_selector(answer["bad_selector"])
    if "too_large" in answer:
        raise ReadError(
            "too_large",
            f"The values hold over {limits.TEXT_CHARACTERS:,} characters or {limits.ROWS:,} nodes. "
            "Narrow them with `select`.",
        )
    if "no_frame" in answer:
        raise ReadError("not_found", f"`frame` {answer['no_frame']!r} matched 0 iframes. Correct the selector.")
    if failure := answer.get("failure"):
        raise ReadError.of(failure)
    if awaited := answer.get("awaited"):
        seen = f"{awaited['hidden']} hidden" if awaited["hidden"] else "0"
        said = f"`wait_for` {awaited['selector']!r} matched {seen} nodes. Compare it with a screenshot of the page."
        failure = Failure("not_found", said) if awaited["hidden"] else Unmatched("not_found", said, awaited["selector"])
        raise ReadError.of(failure)
    return {name: _found(found) for name, found in answer["found"].items()}


def _found(found: dict[str, Any]) -> Matches:
    rows = [(key, _found(cells)) for key, cells in found.get("rows", ())]
    product = ProductData(**found["product"]) if "product" in found else None
    return replace(Matches(**found), rows=rows, product=product)


class _Trees(HTMLParser):
    """Parsed here, because a page's security policy can forbid parsing HTML inside it."""

    def __init__(self) -> None:
        super().__init__()
        self.open: list[dict[str, Any]] = [{"tag": "", "text": "", "children": []}]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        node = {"tag": tag, "attributes": {name: value or "" for name, value in attrs}, "text": "", "children": []}
        self.open[-1]["children"].append(node)
        if tag not in _VOID_TAGS:
            self.open.append(node)

    def handle_endtag(self, tag: str) -> None:
        while any(node["tag"] == tag for node in self.open) and self.open.pop()["tag"] != tag:
            pass

    def handle_data(self, data: str) -> None:
        for node in self.open:
            node["text"] += data


def _trees(chunk: HtmlChunk) -> list[dict[str, Any]]:
    parser = _Trees()
    parser.feed(chunk.html)
    parser.close()
    return list(parser.open[0]["children"])
