"""Translates a job's filters into a value.

Filters run in any order, whereas a value is always selected first, then cleaned by `ignore`, then narrowed by `regex`.
"""

import re
from collections.abc import Callable
from typing import Any

from browserwatch.importers import jq, regexes, selectors
from browserwatch.importers.drafts import MonitorDraft, Unsupported
from browserwatch.importers.fields import FieldReader
from browserwatch.model.fields import as_list

_TAGS = {"regex": "<[^>]*>"}
# These change how the text looks but not when it differs. Only the filters after them can tell.
_FORMATTING_FILTERS = (
    *("beautify", "pretty-xml", "format-xml", "absolute_links", "jsontoyaml", "csv2text", "ical2text"),
    *("sha1sum", "sha256sum", "hexdump", "base64", "ascii85"),
)
_REASONS = {
    **dict.fromkeys(("shellpipe", "execute"), "commands are never run."),
    **dict.fromkeys(("remove-duplicate-lines", "remove_repeated"), "one more copy of a line counts as a change."),
}


class FilterChain:
    """Collects the effect of one job's filters. Call `apply_all`, then `finish`."""

    def __init__(self, draft: MonitorDraft, in_browser: bool, is_webchanges: bool) -> None:
        self._draft, self._in_browser, self._is_webchanges = draft, in_browser, is_webchanges
        self._shows_links = False
        self._value: dict[str, Any] = {}
        self._ignore: list[dict[str, str]] = []
        self._as_text = self._by_line = self._is_document = self._may_be_empty = False
        self._formatted_by: str | None = None

    def apply_all(self, filters: Any) -> None:
        if isinstance(filters, str):  # the oldest form: `element-by-id:main,html2text`
            filters = [{kind: option} for kind, _, option in (one.partition(":") for one in filters.split(","))]
        for one in filter(None, as_list(filters)):
            for kind, options in one.items() if isinstance(one, dict) else [(one, None)]:
                kind = kind.strip().lower() if isinstance(kind, str) else "?"
                with self._draft.optional(f"The filter `{kind}`"):
                    self._apply(kind, options)

    def finish(self, alert: str | None) -> None:
        """Writes the engine and the values into the draft."""
        keys, value = self._draft.keys, self._value
        needs_page = self._in_browser or "select" in value or self._as_text
        if self._is_document or not needs_page:
            keys["engine"] = "http"
        elif "json" not in value:
            # These tools read the markup, where nothing is hidden.
            value |= {"hidden": True} if self._as_text else {"source": "html"}
        if needs_page and not self._in_browser and not self._is_document:
            keys["javascript"] = False
        if self._by_line and "regex" not in value and value.get("type") != "count":
            value |= {"regex": ".+", "type": "list"}
        # urlwatch and webchanges treat no match as an ordinary reading.
        if (self._may_be_empty or "select" in value or "json" in value) and value.get("type") != "count":
            value["optional"] = True
        self._draft.add("ignore", *self._ignore)
        values = {"text": value} | self._links()
        if any(values.values()) or alert:
            keys["values"] = {name: one | ({"alert": alert} if alert else {}) for name, one in values.items()}

    def _links(self) -> dict[str, dict[str, Any]]:
        """Returns a value for the links' addresses, if the job's Markdown output showed them."""
        if not self._shows_links or "json" in self._value or self._is_document:
            return {}
        with self._draft.optional("Where links lead"):
            if self._ignore or self._value.get("regex", ".+") != ".+":
                raise Unsupported("the filters after `html2text` see plain text, not Markdown. Check them.")
            within = self._value.get("select")
            links = {"select": selectors.nested(within, "a") if within else "a", "attribute": "href"}
            return {"links": links | {"type": "list", "optional": True}}
        return {}

    def _apply(self, kind: str, given: Any) -> None:
        if kind in _FORMATTING_FILTERS:
            self._formatted_by = kind
            return
        if kind not in _FILTERS:
            raise Unsupported(_REASONS.get(kind, "it has no counterpart."))
        action, default = _FILTERS[kind]
        options = FieldReader(given if isinstance(given, dict) else {default: given}, self._draft.notes, kind)
        action(self, kind, options)
        options.finish()

    def _select(self, kind: str, options: FieldReader) -> None:
        translate = selectors.from_xpath if kind == "xpath" else selectors.from_css
        if kind in ("css", "xpath"):
            selector = translate(_required(options, _FILTERS[kind][1]))
        else:
            attribute = kind.removeprefix("element-by-")
            wanted = _required(options, attribute)
            selector = wanted if attribute == "tag" else selectors.by_attribute(attribute, wanted)
        if self._as_text or self._is_document or {"json", "regex"} & self._value.keys():
            raise Unsupported("nodes can be selected only before they become text.")
        if "select" in self._value:
            selector = selectors.nested(self._value["select"], selector)
        selector = selectors.sliced(selector, int(options.number("skip") or 0), int(options.number("maxitems") or 0))
        if self._ignore:
            self._draft.notes.append(f"The filters before `{kind}` now run after it. Check that they still match.")
        self._value["select"] = selector
        if options.flag("sort"):
            self._value["type"] = "list"
        options.discard(["method"])
        for prefix in options.mapping("namespaces"):
            self._unprefix(prefix)
        with self._draft.optional(f"`exclude` of `{kind}`"):
            self._draft.add("exclude", *map(translate, options.texts("exclude")))

    def _unprefix(self, prefix: str) -> None:
        """Selects elements by their local names, since the job's namespace prefix may not be the feed's."""
        named = re.compile(rf"(?<![\w@-]){re.escape(prefix)}:([A-Za-z_][\w.-]*)")
        self._value["select"] = named.sub(r"*[local-name()='\1']", selectors.as_xpath(self._value["select"]))

    def _to_text(self, kind: str, options: FieldReader) -> None:
        # Markdown, which spells out where links lead, is the default in webchanges and a choice in urlwatch.
        method = options.keyword("method") or "html2text" * self._is_webchanges
        self._shows_links = method.endswith(("html2text", "lynx")) and not options.flag("ignore_links")
        options.discard(["ignore_links", "ignore_images", "ignore_emphasis", "single_line_break", "wrap_links"])
        options.discard(["strip", "separator", "parser", "pad_tables", "body_width", "unicode_snob"])
        if "regex" in self._value or "json" in self._value:
            raise Unsupported("any tags that remain are compared too.")
        if self._ignore and not self._as_text:
            self._ignore.append(_TAGS)  # the filters so far were written for markup, so they must still see it
        else:
            self._as_text, self._formatted_by = True, None

    def _from_pdf(self, kind: str, options: FieldReader) -> None:
        options.discard(["raw", "physical", "extraction_mode"])
        self._is_document = not self._in_browser
        self._as_text = True

    def _from_json(self, kind: str, options: FieldReader) -> None:
        options.discard(["indentation", "sort_keys"])
        if "regex" in self._value or self._ignore:
            raise Unsupported("JSON is read before the text is narrowed, not after.")
        earlier = self._value.setdefault("json", "$")
        if kind == "jq":
            keys = jq.value_keys(_required(options, "query"))
            self._value |= keys | {"json": earlier + keys["json"][1:]}

    def _keep_or_drop(self, kind: str, options: FieldReader) -> None:
        text = options.text("text")
        pattern = regexes.literal(text) if text.strip() else regexes.within_line(_required(options, "re"))
        keeps = kind in ("grep", "keep_lines_containing")
        self._clean(kind, regexes.lines_without(pattern) if keeps else regexes.lines_with(pattern))
        self._may_be_empty = True

    def _between(self, kind: str, options: FieldReader) -> None:
        start, end = (regexes.within_line(text) if (text := options.text(key)) else None for key in ("start", "end"))
        if start:
            self._clean(kind, {"regex": rf"\A(?:(?s:.*?)^.*(?:{start}).*|(?s:.+))"})
        if end:
            self._clean(kind, {"regex": rf"^.*(?:{end})(?s:.*)"})
        self._may_be_empty = True

    def _substitute(self, kind: str, options: FieldReader) -> None:
        pattern, replacement = regexes.over_text(_required(options, "pattern")), options.text("repl")
        if _groups_used(replacement):
            raise Unsupported("text can be removed but not rearranged. To keep one part, use `regex`.")
        # What replaces every match alike can't differ between two readings, so removing it loses nothing.
        self._clean(kind, {"regex": pattern})
        if replacement.strip() or "\n" in replacement:
            self._formatted_by = kind

    def _find_all(self, kind: str, options: FieldReader) -> None:
        pattern, used = regexes.over_text(_required(options, "pattern")), _groups_used(options.text("repl"))
        self._clean(kind)
        self._value |= {"regex": pattern, "type": "list"}
        if len(used) > 1:
            self._draft.notes.append(f"`repl` of `{kind}` uses several groups, so each whole match is compared.")
        if regexes.groups_in(pattern):
            group = used.pop() if len(used) == 1 else "0"
            self._value["group"] = int(group) if group.isdigit() else group
        self._may_be_empty = True

    def _strip(self, kind: str, options: FieldReader) -> None:
        side, each_line = options.keyword("side"), options.flag("splitlines")
        if characters := "".join(options.text("chars").split()):
            run = f"[{re.escape(characters)} ]+"
            start, end = ("^", "$") if each_line else (r"\A", r"\Z")
            ends = [start + run] * (side != "right") + [run + end] * (side != "left")
            self._clean(kind, {"regex": "|".join(ends)})

    def _reorder(self, kind: str, options: FieldReader) -> None:
        options.discard(["reverse"])
        if options.text("separator") not in ("", "\n") and kind == "sort":
            raise Unsupported("only lines can be compared in any order, so a new order counts as a change.")
        self._by_line |= kind == "sort"

    def _clean(self, kind: str, *ignored: dict[str, str]) -> None:
        if "regex" in self._value:
            raise Unsupported("nothing can follow `re.findall`. Work it into that pattern.")
        if self._formatted_by:
            self._draft.notes.append(
                f"`{kind}` no longer sees the text as `{self._formatted_by}` left it. Check that it still matches."
            )
        self._ignore += ignored


def _required(options: FieldReader, key: str) -> str:
    if not (text := options.text(key)):
        raise Unsupported(f"it has no `{key}`.")
    return text


def _groups_used(template: str) -> set[str]:
    return {number or name for number, name in re.findall(r"\\(?:([1-9][0-9]?)|g<(\w{1,99})>|.)", template)} - {""}


# For each filter, what it does and which of its options a bare text stands for.
_FILTERS: dict[str, tuple[Callable[[FilterChain, str, FieldReader], None], str]] = {
    "css": (FilterChain._select, "selector"),
    "xpath": (FilterChain._select, "path"),
    **{f"element-by-{what}": (FilterChain._select, what) for what in ("id", "class", "style", "tag")},
    "html2text": (FilterChain._to_text, "method"),
    **dict.fromkeys(("pdf2text", "pypdf"), (FilterChain._from_pdf, "password")),
    "jq": (FilterChain._from_json, "query"),
    "format-json": (FilterChain._from_json, "indentation"),
    **dict.fromkeys(("grep", "grepi"), (FilterChain._keep_or_drop, "re")),
    **dict.fromkeys(("keep_lines_containing", "delete_lines_containing"), (FilterChain._keep_or_drop, "text")),
    "between": (FilterChain._between, "start"),
    "re.sub": (FilterChain._substitute, "pattern"),
    "re.findall": (FilterChain._find_all, "pattern"),
    **dict.fromkeys(("strip", "striplines"), (FilterChain._strip, "chars")),
    **dict.fromkeys(("sort", "reverse"), (FilterChain._reorder, "separator")),
}
