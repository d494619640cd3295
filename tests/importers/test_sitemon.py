import json

import pytest

from browserwatch.extract.values import Matches, extract
from browserwatch.model.errors import UserError

ENTRY = {"name": "Lamp price", "uri": "https://example.com/lamp", "regex": r"<b>(\d+)</b>", "method": "any"}


def read(monitor, body):
    return extract(monitor.values["value"], (), Matches([body]))


def test_an_entry_is_a_regex_on_the_response(imported):
    done = imported({"lamp": ENTRY})
    assert (done.only.name, done.only.title, done.only.engine, done.notes) == ("lamp", "Lamp price", "http", "")
    assert read(done.only, "<b>12</b><b>13</b>") == "12"


@pytest.mark.parametrize(
    ("keys", "label"),
    [
        ({"method": " ANY "}, "change"),
        ({"method": "Exact", "wantedval": 12}, "equals 12"),
        ({"method": "contains", "wantedval": "No"}, "contains No"),
        ({"method": "Number.GT"}, "record_high"),
        ({"method": "number.lt"}, "record_low"),
    ],
)
def test_methods(imported, keys, label):
    assert [one.label for one in imported({"a": ENTRY | keys}).only.values["value"].alert] == [label]


@pytest.mark.parametrize(
    ("keys", "body", "value"),
    [
        ({"regex": r"(\d+) of (\d+)", "matchNumber": "2"}, "1 of 7", "7"),
        ({"regex": r"(\d+) of (\d+)"}, "1 of 7", "1"),
        ({"regex": r"(\d+) of", "matchNumber": 0}, "1 of 7", "1 of"),
        ({"regex": r"<td>\r\n\t\t<b>(.*?)<\/b>"}, "<td>\r\n\t\t<b>x</b>", "x"),
        ({"regex": r"Price:  (\d+)"}, "Price:  5", "5"),
        ({"regex": r"(?<q>['\"])(\w+)\k<q>", "matchNumber": 2}, "'a\" 'b'", "b"),
        ({"regex": r"a([^]*)z"}, "a1\n2z", "1\n2"),
        ({"regex": r"(\w+)"}, "Größe", "Gr"),
        ({"regex": r"(\d+)$"}, "1\n2", "2"),
        ({"regex": r"x{e}(\d)"}, "x1 x{e}2", "2"),
        ({"regex": r"/PRICE (\d+)/i"}, "price 3", "3"),
        ({"regex": r"([\d.]+)", "method": "number.gt"}, "1.299 and 7", 1.299),
    ],
)
def test_regexes_find_what_they_do_in_javascript(imported, keys, body, value):
    assert read(imported({"a": ENTRY | keys}).only, body) == value


@pytest.mark.parametrize(
    ("keys", "baseline"),
    [
        ({"curval": " In  stock "}, "In stock"),
        ({"curval": "12.5", "method": "number.gt"}, 12.5),
        ({"curval": 0, "method": "number.gt"}, 0),
        ({"curval": ""}, None),
    ],
)
def test_the_current_value_is_the_baseline(imported, keys, baseline):
    assert imported({"a": ENTRY | keys}).result.baselines.get("a", {}).get("value") == baseline


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"method": "fuzzy"}, "a: The method `fuzzy` is not one of"),
        ({"method": "exact"}, "has no `wantedval`"),
        ({"email": "x"}, "a: `email` was left out"),
        ({"method": "number.lt", "curval": "n/a"}, "`curval` was left out"),
        ({"matchNumber": "3"}, "a: Not imported: `matchNumber`"),
        ({"regex": "(a"}, "a: Not imported: The regex is not valid"),
        ({"uri": "file:///etc/hosts"}, "a: Not imported: `url`: This is not a web address"),
    ],
)
def test_what_is_left_out_gets_a_note(imported, keys, said):
    done = imported({"a": ENTRY | keys, "b": ENTRY})
    assert said in done.notes and "b" in done.monitors


def test_a_file_as_people_leave_it_reads_like_a_clean_one(imported):
    entry = ENTRY | {"regex": "a,}//(b),]"}
    shouted = json.dumps({"a": {key.upper(): value for key, value in entry.items()}}, indent=2)
    edited = "\ufeff// mine\n" + shouted.replace("\n  }", ", /* last */\n  },").replace("\n", "\r\n")
    assert imported(edited).yaml == imported({"a": entry}).yaml


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"a": {\n"regex": "\\d"}}', "input:2: .*each backslash"),
        ('{"a": {}, "a": {}}', "`a` is repeated"),
        ('{"a": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=["backslash", "repeated", "deep"],
)
def test_broken_json_is_explained(imported, text, said):
    with pytest.raises(UserError, match=said):
        imported(text)
