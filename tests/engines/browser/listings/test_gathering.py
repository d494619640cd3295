"""However a listing is cut into pages, its items are gathered once and in order."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from browserwatch.engines.browser.listings.gathering import Gathering
from browserwatch.model.monitor import Monitor


def monitor(spec, **keys):
    return Monitor.model_validate({"name": "m", "url": "https://shop.example/", "values": {"v": spec}, **keys})


def gathered(spec, results):
    gathering = Gathering(monitor(spec))
    for result in results:
        page = gathering.page([result])
        assert page.is_new
        gathering.add(page)
    assert not gathering.page([results[0]]).is_new
    return gathering.result()["found"]["v"]["pieces"]


def pages_of(items, size, grows):
    return [items[0 if grows else start : start + size] for start in range(0, len(items), size)]


@given(st.lists(st.sampled_from(["In stock", "Sold out"]), min_size=1, max_size=30), st.integers(1, 8), st.booleans())
def test_equal_texts_in_different_items_all_count(texts, size, grows):
    results = [
        {
            "found": {"v": {"pieces": [text for text, _ in page]}},
            "listing": {"nodes": {"v": page}, "items": [], "kinds": []},
        }
        for page in pages_of([[text, str(index)] for index, text in enumerate(texts)], size, grows)
    ]
    assert gathered({"select": "i", "type": "list"}, results) == texts


@given(st.integers(1, 30), st.integers(1, 8), st.booleans())
def test_text_keeps_each_line_and_one_header_and_footer(count, size, grows):
    lines = [f"Item {index}" for index in range(count)]
    pages = ["\n".join(["Shop", *page, "Imprint"]) for page in pages_of(lines, size, grows)]
    [text] = gathered({}, [{"found": {"v": {"pieces": [page]}}} for page in pages])
    assert text.split("\n") == ["Shop", *lines[:size], "Imprint", *lines[size:]]


@pytest.mark.parametrize(
    ("spec", "keys", "advice"),
    [
        ("li", {"pages": 5}, "Write it like"),
        ({"json": "$.a"}, {"pages": {"next": "a"}}, "reads one response"),
        ({}, {"pages": {"next": "a"}, "engine": "http"}, "`pages` needs a browser"),
    ],
)
def test_mistakes_are_refused(spec, keys, advice):
    with pytest.raises(ValidationError, match=advice):
        monitor(spec, **keys)
