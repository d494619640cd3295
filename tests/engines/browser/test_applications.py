"""Real applications read right, and stay silent, with no special settings. APPLICATION_CHECKS sets how often."""

import os

import pytest

from tests import applications

CHECKS = int(os.environ.get("APPLICATION_CHECKS", "3"))


@pytest.mark.parametrize(
    ("application", "keys", "shown"),
    [
        # The rest of this page says how many milliseconds the query took, which does change.
        (applications.prometheus, {"values": {"text": ".console_table"}}, "1482.5"),
        (applications.alertmanager, {}, "BeansLow"),
        (applications.swagger_ui, {}, "List the filters"),
        (applications.jupyterlab, {}, "inventory.txt"),
        (applications.nicegui, {}, "Stock value: $1,482.50"),
    ],
)
def test_an_unchanged_application_gives_no_alert(watcher, tmp_path, application, keys, shown):
    with application(tmp_path) as url:
        verdicts = [watcher.check(url=url, timeout=60, **keys) for _ in range(CHECKS)]
    assert [(one.status, one.state.failure) for one in verdicts] == [("first", None)] + [("unchanged", None)] * (
        CHECKS - 1
    )
    assert not any(one.alerts for one in verdicts)
    assert shown in verdicts[0].reading.values["text"]
