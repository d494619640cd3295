"""Finding a number or a text in a document."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.authoring.add.candidates import SearchTerm
from browserwatch.authoring.add.find_in_json import in_json
from browserwatch.authoring.add.find_in_page import in_document
from browserwatch.extract.values import Matches, extract
from browserwatch.model.errors import ReadError
from browserwatch.model.value_spec import ValueSpec


def read(locator, text):
    return extract(ValueSpec.model_validate(locator.keys), (), Matches([text], lang="en"))


@given(
    st.sampled_from(["Only {} left of 20", "3 of {}", "{}/20 (rated)", "Was $20, now ${} [net]", "a 20\nb {}\nc 3"]),
    st.integers(21, 999),
    st.integers(0, 10**7),
)
def test_a_regex_for_a_number_in_a_text_reads_any_later_number(text, now, later):
    [found] = in_document(text.format(now), SearchTerm(str(now), "number"))
    assert read(found.locators[0], text.format(f"{later:,}")) == later


@given(st.lists(st.text(), min_size=2, max_size=4, unique=True), st.text(), st.randoms())
def test_a_json_path_holds_for_any_names_and_any_order(names, member, rng):
    items = [{"name": f"n{name}", f"m{member}": 1000 + at} for at, name in enumerate(names)]
    found = [one for one in in_json(json.dumps(items), SearchTerm("1001", "number")) if one.value == 1001]
    rng.shuffle(items)
    assert read(found[-1].locators[0], json.dumps(items)) == 1001


@pytest.mark.parametrize(
    "document",
    ["[1, %s]", '{"rows": [[1, 2], [3, %s]]}', '[{"id": 1, "v": [1, %s]}, {"id": 2}]'],
)
@pytest.mark.parametrize(("type_", "value"), [("number", 1), ("text", "1")])
def test_a_json_path_by_position_fails_when_its_list_shifts(document, type_, value):
    [locator] = in_json(document % 389, SearchTerm("389", type_))[0].locators
    assert read(locator, document % 1) == value
    with pytest.raises(ReadError, match="matched nothing"):
        read(locator, document % "7, 389")


@pytest.mark.parametrize(
    ("text", "now", "later", "number"),
    [("Free: {}\nUsed: 3 GB", "900 MB", "1.5 GB", 1500), ("Gate 4, wait {} today", "45 min", "1 h 20 min", 80)],
)
def test_a_regex_for_a_measure_reads_it_in_other_units(text, now, later, number):
    digits, unit = now.split()
    [found] = in_document(text.format(now), SearchTerm(digits, "number"))
    spec = ValueSpec.model_validate(found.locators[0].keys | {"unit": unit})
    assert extract(spec, (), Matches([text.format(later)], lang="en")) == number


def test_a_measure_is_searched_for_as_a_number_first():
    assert [SearchTerm.guesses(typed, None, None)[0].type for typed in ("1.2 Gbps", "12 left")] == ["number", "text"]
