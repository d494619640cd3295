"""Stored JSON has a numbered format, and no key in it is lost in silence."""

import json
from pathlib import Path

import pytest

from browserwatch.model.state import State
from browserwatch.storage.database import DatabaseError
from browserwatch.storage.documents import EDIT_LOG, EXPLANATION, FORMAT, NOTICE, RECORDING, SIGN_IN, STATE

KEYS = Path(__file__).with_name("stored") / "keys.json"


def present_keys():
    found = {}
    for document in (STATE, NOTICE, SIGN_IN, RECORDING, EXPLANATION, EDIT_LOG):
        schema = document.adapter.json_schema()
        for one in (schema, *schema.get("$defs", {}).values()):
            if "properties" in one:
                found[one["title"]] = sorted(one["properties"])
    return {"format": FORMAT, "keys": dict(sorted(found.items()))}


def test_the_stored_keys_are_those_of_the_format():
    """If this fails, see the top of storage/documents.py. Then run this file with Python to write keys.json again."""
    assert present_keys() == json.loads(KEYS.read_text())


def test_a_document_carries_its_format_and_comes_back_equal():
    state = State(status="first", checks={"first": 1}, checked_at=5.5)
    assert json.loads(STATE.dump(state))["format"] == FORMAT
    assert STATE.load(STATE.dump(state)) == state


@pytest.mark.parametrize(
    ("document", "said"),
    [
        ({"format": FORMAT, "failurs": 3}, "at `failurs`"),
        ({"format": FORMAT, "failure": {"reason": "tls", "message": "", "more": 1}}, "at `failure.more`"),
        ({"format": FORMAT + 1}, "newer browserwatch"),
    ],
)
def test_what_is_not_understood_is_refused(document, said):
    with pytest.raises(DatabaseError, match=said):
        STATE.load(json.dumps(document))


@pytest.mark.parametrize("label", ["below 400", "contains in stock", "unchanged_for 1d2h", "unchanged_for 0s", "lacks"])
def test_conditions_of_format_1_keep_their_labels(label):
    alert = {"kind": "change", "conditions": ["increase", label]}
    notice = NOTICE.load(json.dumps({"id": "1", "at": 0, "monitor": "m", "title": "", "url": "", "alerts": [alert]}))
    assert [condition.label for condition in notice.alerts[0].conditions] == ["increase", label]
    value = {"recipe": "d", "memory": {"since": 0, "met": {label: ["row"]}}}
    state = STATE.load(json.dumps({"values": {"v": value}})).values["v"].conditions
    assert state.keys_meeting(notice.alerts[0].conditions[1]) == ("row",)


if __name__ == "__main__":
    KEYS.write_text(json.dumps(present_keys(), indent=1) + "\n")
