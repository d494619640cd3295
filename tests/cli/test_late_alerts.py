"""What `check` sends when the monitor has moved on, or stopped, since its alert."""

import json
import subprocess

import pytest

from tests.programs import COMMAND
from tests.receivers import HookServer
from tests.site import Site, text


@pytest.fixture
def check(tmp_path, location):
    """Returns a function that shows a price, checks it with some more keys, and returns the last message posted."""
    with Site() as site, HookServer() as hook:

        def run(price, is_held=False, regex=r"\d+", **keys):
            site["/"] = text(f"Price {price}")
            value = {"regex": regex, "type": "number", "alert": {"below": 400}}
            monitors = {"shop": {"url": site.url, "engine": "http", "values": {"price": value}, **keys}}
            team = {"slack": {"webhook_url": hook.url}} | ({"digest": "1d"} if is_held else {})
            settings = {"receivers": {"team": team}} | ({"database": location} if isinstance(location, str) else {})
            (tmp_path / "monitors.yaml").write_text(json.dumps(settings | {"monitors": monitors}))
            subprocess.run([COMMAND, "check"], cwd=tmp_path, capture_output=True, check=True)
            return hook.received[-1].json["text"] if hook.received else ""

        yield run


@pytest.mark.parametrize(("regex", "ending"), [(r"\d+", "below 400 · now 440"), (r"\d\d", "below 400")])
def test_a_late_alert_has_the_latest_reading_unless_the_value_was_edited(check, regex, ending):
    assert check(389, is_held=True) == ""
    assert check(440, regex=regex).splitlines()[0].endswith(ending)


@pytest.mark.parametrize("once", [True, False])
def test_an_alert_says_if_it_paused_its_monitor(check, once):
    assert ("paused the monitor" in check(389, once=once)) == once
