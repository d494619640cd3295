"""What looks into values, given rows with fields."""

import pytest

from browserwatch.model.diffs import diff
from browserwatch.model.emptiness import has_collapsed, has_shrunk, is_empty, is_placeholder, says_loading
from browserwatch.model.links import web_link, without_tracking


def rows(*prices):
    return {f"row {n}": {"link": None, "name": "x", "price": price} for n, price in enumerate(prices)}


def test_a_diff_is_by_row_and_field():
    old = {
        "Kettle 1": {"link": "https://a.example/1", "price": 40, "stock": "Yes"},
        "Mug": {"price": 9, "stock": "Yes"},
    }
    new = {
        "Kettle 2": {"link": "https://a.example/2", "price": 40, "stock": "Yes"},
        "Mug": {"price": 8, "stock": "Yes"},
    }
    lines = diff(old, new)
    assert [(line.kind, line.text) for line in lines] == [
        ("removed", "Kettle 1: price 40, stock Yes, https://a.example/1"),
        ("added", "Kettle 2: price 40, stock Yes, https://a.example/2"),
        ("removed", "Mug: price 9"),
        ("added", "Mug: price 8"),
    ]
    assert [[text for text, changed in line.parts if changed] for line in lines[1::2]] == [[lines[1].text], ["8"]]
    assert diff(old, old | {"Kettle 1": old["Kettle 1"] | {"link": "https://a.example/other"}}) == []


def test_a_field_that_is_blank_in_every_row_makes_the_value_doubtful():
    assert is_empty(rows(None, 0)) and is_placeholder(rows("–", "n/a")) and says_loading(rows("Loading…"))
    assert not (is_empty(rows(None, 1)) or is_placeholder(rows("–", "a")) or says_loading(rows("Loading…", "a")))


def test_cells_that_go_blank_are_a_loss_and_a_lower_price_is_not():
    assert not has_shrunk(rows(5, 5, 5), rows(1, 1, 1, None))
    assert has_shrunk(rows(5, 5, 5), rows(5, 5, None)) and not has_collapsed(rows(5, 5, 5), rows(5, 5, None))
    assert has_collapsed(rows(5, 5, 5), rows(5, 0, None)) and has_collapsed(rows(5, 5), rows(5))


@pytest.mark.parametrize(
    "written",
    ["javascript:alert(1)", " JavaScript:x", "java\nscript:x", "data:text/html,x", "http://", "http://[", "", 5],
)
def test_only_a_web_address_is_a_link(written):
    assert web_link(written, "https://a.example/") is None


def test_tracking_is_left_out_of_a_key_and_all_else_stays_as_written():
    assert (
        without_tracking("https://a.example/j;jsessionid=9?gclid=1&ref=a%20b&UTM_x=2#7")
        == "https://a.example/j?ref=a%20b#7"
    )
    assert without_tracking("https://a.example/j?trkey=1") == "https://a.example/j?trkey=1"
