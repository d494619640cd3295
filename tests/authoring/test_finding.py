"""Telling numbers from texts, and finding either in a document."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.authoring.add.candidates import Wanted
from browserwatch.authoring.add.find_in_json import in_json
from browserwatch.authoring.add.find_in_page import in_document
from browserwatch.authoring.naming import name_for
from browserwatch.engines.browser.survey.mentions import is_amount, is_figure
from browserwatch.extract.values import Matches, extract
from browserwatch.model.errors import ReadError
from browserwatch.model.value_spec import ValueSpec


def read(way, text):
    return extract(ValueSpec.model_validate(way.keys), (), Matches([text], lang="en"))


@pytest.mark.parametrize("text", ["389", "€389", "1.299,00 €", "CHF 1'200", "12 left", "Stock: 12", "-4.5%", "1.2k"])
def test_amounts(text):
    assert is_amount(text)


@pytest.mark.parametrize("text", ["In stock", "RTX 4090", "X100", "2.7.1", "12:30", "2027-01-02", "007", "3 of 10"])
def test_texts(text):
    assert not is_amount(text)


def test_a_figure_has_no_words_but_a_unit_unless_it_is_money():
    assert all(map(is_figure, ["389", "CHF 1'200", "-4.5%", "1.2k", "21 °C", "12 kWh", "Total: $4"]))
    assert not any(map(is_figure, ["In stock: 2 left", "Stock: 12", "3 new", "2点", "2.7.1"]))


@given(
    st.sampled_from(["Only {} left of 20", "3 of {}", "{}/20 (rated)", "Was $20, now ${} [net]", "a 20\nb {}\nc 3"]),
    st.integers(21, 999),
    st.integers(0, 10**7),
)
def test_a_regex_for_a_number_in_a_text_reads_any_later_number(text, now, later):
    [found] = in_document(text.format(now), Wanted(str(now), "number"))
    assert read(found.ways[0], text.format(f"{later:,}")) == later


@given(st.lists(st.text(), min_size=2, max_size=4, unique=True), st.text(), st.randoms())
def test_a_json_path_holds_for_any_names_and_any_order(names, member, rng):
    items = [{"name": f"n{name}", f"m{member}": 1000 + at} for at, name in enumerate(names)]
    found = [one for one in in_json(json.dumps(items), Wanted("1001", "number")) if one.value == 1001]
    rng.shuffle(items)
    assert read(found[-1].ways[0], json.dumps(items)) == 1001


@pytest.mark.parametrize(
    "document",
    ["[1, %s]", '{"rows": [[1, 2], [3, %s]]}', '[{"id": 1, "v": [1, %s]}, {"id": 2}]'],
)
@pytest.mark.parametrize(("type_", "value"), [("number", 1), ("text", "1")])
def test_a_json_path_by_position_fails_when_its_list_shifts(document, type_, value):
    [way] = in_json(document % 389, Wanted("389", type_))[0].ways
    assert read(way, document % 1) == value
    with pytest.raises(ReadError, match="matched nothing"):
        read(way, document % "7, 389")


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://www.shop.example/p/Espresso_Mill.html?x=1", "shop-espresso-mill"),
        ("https://shop.example/index.php", "shop-2"),
        ("http://127.0.0.1:8000/", "page"),
        (f"https://feeds.example/mine/{'a1' * 20}", "feeds-mine"),
    ],
)
def test_a_name_comes_from_the_address_and_is_free(url, name):
    assert name_for(url, taken={"shop"}) == name
