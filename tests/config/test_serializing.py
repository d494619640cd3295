"""Settings that go out to the web and come back."""

import pytest

from browserwatch.config import credentials, serializing, submitted
from browserwatch.model.identity import Identity
from browserwatch.model.secrets import Secrets
from browserwatch.model.users import RequestError

TYPED = {"fill": {"select": "#password", "text": "hidden-1"}}
STORED = {"url": "http://127.0.0.1/", "steps": [TYPED, {"click": "button"}]}


def test_a_masked_step_keeps_its_secret_when_it_moves():
    masked = credentials.masked(STORED, Secrets())
    assert "hidden-1" not in str(masked)
    moved = masked | {"steps": [{"click": "a"}, *masked["steps"][::-1]]}
    assert credentials.unmasked(moved, STORED, Secrets())["steps"] == [{"click": "a"}, {"click": "button"}, TYPED]


def test_a_mask_is_never_stored_in_place_of_a_secret():
    edited = STORED | {"steps": [{"fill": {"select": "#new-password", "text": "***"}}]}
    with pytest.raises(RequestError, match="Type the secret again"):
        credentials.unmasked(edited, STORED, Secrets())


@pytest.mark.parametrize("every", ["1h30m", 5430, 1.5])
def test_stored_settings_give_the_same_monitor_again(every):
    values = {"a": {"product": "price", "type": "text"}, "b": {"json": "$.b", "alert": {"equals": "No"}}}
    monitor = submitted.monitor_from(
        Identity("first", "a"), {"url": "http://a:b@127.0.0.1/", "every": every, "values": values}, "UTC", None
    )
    written = submitted.from_yaml(serializing.as_yaml(serializing.monitor_settings(monitor, "UTC")))
    assert submitted.monitor_from(Identity("first", "a"), written, "UTC", None) == monitor


def test_yaml_aliases_cant_make_settings_huge():
    with pytest.raises(RequestError, match="Trim them"):
        submitted.from_yaml(f"a: &a {'x' * 50_000}\nb: [*a, *a]")
