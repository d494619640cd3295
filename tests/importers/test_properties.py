"""Whatever a file holds, the outcome is valid monitors or an explanation, and each entry is accounted for."""

import json
import re
from contextlib import suppress

import yaml
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from browserwatch.extract.values import Matches, extract
from browserwatch.importers import regexes
from browserwatch.model.errors import UserError
from browserwatch.model.monitor_parts import IgnoredPattern
from browserwatch.model.value_spec import ValueSpec

URL = "https://example.com/"
quickly = settings(max_examples=80, suppress_health_check=list(HealthCheck))

KEYS = (
    "name title url uri regex method matchNumber wantedval curval filter filters headers cookies timeout tags tag "
    "use_browser wait_for params proxy css xpath jq grep re.sub re.findall between strip sort html2text selector skip "
    "pattern repl include_filters subtractive_selectors ignore_text extract_text trigger_text browser_steps operation "
    "optional_value conditions field operator value notification_urls time_between_check hours processor max_tries"
)
WORDS = (
    URL,
    "restock_diff",
    "number.gt",
    "html2text",
    "Click element",
    "json:$.a",
    "/(a)/i",
    "(a)",
    "//a",
    "1",
    "1e999",
)
keys = st.sampled_from(KEYS.split())
texts = st.sampled_from(WORDS) | st.text("a1 ${}[]()\\/|:.'\"#\n?*é", max_size=6)
anything = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)
entries = st.dictionaries(keys, anything, max_size=5)


def is_accounted_for(done):
    return len(done.monitors) + done.result.skipped == 1


@quickly
@given(entries)
def test_sitemon(imported, entry):
    assert is_accounted_for(imported({"a": {"uri": URL, "regex": "(a)"} | entry}))


@quickly
@given(entries, st.lists(st.dictionaries(keys, anything, max_size=1), max_size=3))
def test_urlwatch(imported, entry, filters):
    job = {"url": URL, "filter": filters} | entry | ({} if entry.get("url") else {"url": URL})
    assert is_accounted_for(imported("---\n" + yaml.safe_dump(job)))


@quickly
@given(entries, entries)
def test_changedetection(imported, watch, application):
    document = {"watching": {"a": {"url": URL} | watch}, "settings": {"application": application}}
    assert is_accounted_for(imported(json.dumps(document)))


@quickly
@given(st.lists(st.sampled_from([URL, "url", "name", "every", ",", ";", '"', "\n", "{", ": ", "[", " ", "\x0c", "1"])))
def test_any_text(imported, pieces):
    with suppress(UserError):
        done = imported("".join(pieces))
        assert done.monitors or done.result.skipped


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(["a", "b", r"\s", r"\W", "[^a]", ".", "^", "$", "|", "+", "*", "(a|b)"]), min_size=1, max_size=4
    ),
    st.lists(st.sampled_from(["a", "b", "a b", "ab", "b a", "-"]), min_size=1, max_size=4),
)
def test_a_line_filter_keeps_the_lines_that_grep_does(parts, lines):
    pattern = "".join(parts)
    try:
        kept = [line for line in lines if re.search(pattern, line)]
    except re.error:
        assume(False)
    assume(not re.search(r"\^\\s|\\s[+*]*\$|\\s[+*]*\\s|[+*]{2}", pattern))  # these are loosened on purpose
    ignored = IgnoredPattern(**regexes.lines_without(regexes.within_line(pattern)))
    assert extract(ValueSpec(optional=True), [ignored], Matches(["\n".join(lines)])) == ("\n".join(kept) or None)
