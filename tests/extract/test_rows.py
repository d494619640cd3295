"""Rows with fields, from JSON arrays. tests/engines/browser/test_rows.py reads them from pages."""

import json

import pytest

from browserwatch.extract.values import Matches, extract
from browserwatch.model.errors import ReadError
from browserwatch.model.value_spec import ValueSpec

ITEMS = [
    {"id": 1, "url": "/k?utm_source=mail&size=2", "price": "€40", "shop": {"left": 3}},
    {"id": 2, "url": "javascript:alert(1)", "price": "€9.50", "shop": {"left": None}},
]
LEFT = {"json": "$.shop.left", "type": "number", "optional": True}


def read(document, field_units=None, **keys):
    found = Matches([json.dumps(document)], address="https://a.example/api/items")
    return extract(ValueSpec.model_validate(keys), (), found, None, field_units)


@pytest.mark.parametrize("finds", [{"json": "$.items"}, {"json": "$.items[*]"}, {"rows": "$.items[*]"}])
@pytest.mark.parametrize("prefix", ["$.", ""])
def test_each_element_of_an_array_is_a_row(finds, prefix):
    keys = finds | {"key": f"{prefix}id", "link": f"{prefix}url", "fields": {"price": {"type": "number"}, "left": LEFT}}
    assert read({"items": ITEMS}, **keys) == {
        "1": {"link": "https://a.example/k?utm_source=mail&size=2", "price": 40, "left": 3},
        "2": {"link": None, "price": 9.5, "left": None},
    }
    assert read({"items": ITEMS[:1]}, **keys).keys() == {"1"}
    assert read({"items": []}, **keys) == {}
    with pytest.raises(ReadError, match="matched nothing"):
        read({"error": "busy"}, **keys)


def test_without_a_key_a_row_is_known_by_its_link_less_any_tracking():
    assert read(ITEMS, json="$", link="url").keys() == {"https://a.example/k?size=2"}


def test_an_element_may_itself_be_an_array():
    assert read([["a", 1]], json="$[*]", key="$[0]", fields={"n": "$[1]"}) == {"a": {"n": "1"}}


def test_a_row_may_repeat_with_another_link_but_not_with_other_fields():
    keys = {"json": "$", "key": "id", "link": "url", "fields": {"price": "price"}}
    assert len(read([ITEMS[0], ITEMS[0] | {"url": "/other"}], **keys)) == 1
    with pytest.raises(ReadError, match="Two different rows"):
        read([ITEMS[0], ITEMS[0] | {"price": "€1"}], **keys)


def test_a_failure_names_the_row_and_the_field():
    with pytest.raises(ReadError, match="In row '2', field `left`"):
        read(ITEMS, json="$", key="id", fields={"left": LEFT | {"optional": False}})
    with pytest.raises(ReadError, match="matched 2 rows, but the key"):
        read(ITEMS, json="$", key="name", optional=True)


def test_each_field_is_read_in_its_own_unit():
    disks = [{"id": "a", "size": "2 GB", "wait": "2 min"}, {"id": "b", "size": "500 MB", "wait": "30 s"}]
    keys = {"json": "$", "key": "id", "fields": {"size": {"type": "number"}, "wait": {"type": "number", "unit": "s"}}}
    assert read(disks, {"size": {"a": "MB"}}, **keys) == {
        "a": {"size": 2000, "wait": 120},
        "b": {"size": 500, "wait": 30},
    }
    with pytest.raises(ReadError) as raised:
        read(ITEMS, {"price": {"1": "GBP"}}, json="$", key="id", fields={"price": {"type": "number"}})
    assert raised.value.failure.reason == "unit"
