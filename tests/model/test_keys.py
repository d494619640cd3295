"""Each key declares its effects once, and the digests, tabs and engine check follow from that."""

from typing import Annotated

import pytest
from pydantic import ValidationError

from browserwatch.model.keys import DeclaredModel, InfoKey, Key, LoadingKey
from browserwatch.model.monitor import INTERNAL_KEYS, Monitor
from browserwatch.model.steps import Step
from browserwatch.model.value_spec import ValueSpec

# For each key: a value other than its default, and its effects. They are written out here, apart from the
# declarations, because changing a released key's effects resets baselines or mixes up monitors' pages.
EFFECTS = {
    "url": ("http://b.example/", "baseline rendering reading"),
    "title": ("Shop", ""),
    "labels": ({"team": "a"}, ""),
    "paused": (True, ""),
    "once": (True, ""),
    "every": (5, ""),
    "cron": ("0 8 * * *", ""),
    "timezone": ("Europe/Berlin", "rendering reading other_tab"),
    "timeout": (5, "rendering reading"),
    "wait_for": ("main", "reading browser"),
    "steps": ([{"click": "a"}], "baseline rendering reading browser own_tab"),
    "login": ("club", "baseline rendering reading browser own_tab"),
    "exclude": (".ad", "baseline reading browser"),
    "ignore": ("Updated", "baseline reading"),
    "values": ({"text": {"alert": "never"}}, "reading"),
    "confirm": (False, ""),
    "fail_after": (1, ""),
    "notify": ("team", ""),
    "engine": ("http", "rendering reading"),
    "headers": ({"A": "b"}, "rendering reading own_tab"),
    "cookies": ({"a": "b"}, "rendering reading own_tab"),
    "method": ("POST", "baseline rendering reading own_tab"),
    "body": ({"a": 1}, "baseline rendering reading own_tab"),
    "form": ({"a": "1"}, "baseline rendering reading own_tab"),
    "basic_auth": ("a:b", "rendering reading own_tab"),
    "user_agent": ("Bot", "rendering reading other_tab"),
    "locale": ("de", "baseline rendering reading other_tab"),
    "viewport": ("800x600", "rendering reading other_tab"),
    "proxy": ("http://proxy.example:3128", "rendering reading other_tab"),
    "javascript": (False, "rendering reading other_tab"),
    "accept_status": (404, "rendering reading"),
    "verify_tls": (False, "rendering reading other_tab"),
}


def monitor(**keys):
    return Monitor.model_validate({"name": "m", "url": "http://a.example/", **keys})


def needs_browser(**keys):
    try:
        monitor(**keys | {"engine": "http"})
    except ValidationError as error:
        return "needs a browser" in str(error)
    return False


@pytest.mark.parametrize("key", EFFECTS)
def test_effects_of_a_key(key):
    value, expected = EFFECTS[key]
    plain, edited = monitor(), monitor(**{key: value})
    effects = {
        "baseline": plain.baseline_digests != edited.baseline_digests,
        "rendering": plain.load_digest != edited.load_digest,
        "reading": plain.reading_digest != edited.reading_digest,
        "browser": needs_browser(**{key: value}),
        "own_tab": edited.tab_kind is None,
        "other_tab": edited.tab_kind not in (None, plain.tab_kind),
    }
    assert {name for name, applies in effects.items() if applies} == set(expected.split())
    assert key not in INTERNAL_KEYS


def test_baseline_digests_are_those_of_the_first_release():
    row = {"select": "a", "frame": "f", "attribute": "x", "json": "$.a", "regex": "(a)", "group": 1, "hidden": True}
    row |= {"nth": 2, "type": "number", "rows": "r", "key": "k", "optional": True, "decimal": ","}
    page = {"steps": [{"fill": {"select": "#password", "text": "x"}}], "login": "l", "locale": "de"}
    page |= {"exclude": [".a", {"html": "<b>"}], "ignore": ["a", {"regex": "b"}]}
    assert monitor(**page, values={"a": row, "b": {"product": "price"}, "c": {"source": "html"}}).baseline_digests == {
        "a": "28ad22c83e31ba3f4b231811058e6bc1",
        "b": "28ad22c83e31ba3fe4267fd22fa6c5a7",
        "c": "28ad22c83e31ba3f2ad901a549c657f0",
    }


@pytest.mark.parametrize("model", [Monitor, ValueSpec, Step])
def test_a_key_without_a_declaration_fails_when_it_is_defined(model):
    with pytest.raises(TypeError, match=r"Extended\.body needs Annotated"):

        class Extended(model):
            body: str = ""


def test_a_monitors_key_must_say_what_it_affects():
    with pytest.raises(TypeError, match="InfoKey or ReadingKey or LoadingKey"):

        class Extended(Monitor):
            body: Annotated[str, Key("The request's body.")] = ""

    with pytest.raises(TypeError, match="secret"):
        LoadingKey("The request's body.", resets_baseline=True, needs_browser=False, tab="any")


def test_a_key_cant_hide_the_secrets_of_keys_inside_it():
    with pytest.raises(TypeError, match="NESTED"):

        class Extended(DeclaredModel):
            afterwards: Annotated[tuple[Step, ...], InfoKey("More steps.")] = ()
