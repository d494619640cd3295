"""Two `run`s on one database."""

import urllib.error

import pytest

from tests.programs import eventually, get
from tests.service.scrapes import figure, samples
from tests.site import text


def test_a_second_run_stands_by_and_takes_over_with_the_first_ones_baseline(site, project):
    site["/"] = text("5")
    project.write({"a": {"url": site.url, "engine": "http", "every": "1s", "values": {"v": {"type": "number"}}}})
    with project.service() as first:
        eventually(lambda: figure(first, "value"))
        with project.service() as second:
            assert (figure(first, "standby"), figure(second, "standby"), samples(second, "monitor_info")) == (0, 1, [])
            for path in ("/readyz", "/sign-in", "/api/v1/monitors"):
                with pytest.raises(urllib.error.HTTPError, match="503"):
                    get(second.url + path)
            assert "is using" in project.run("restore", ".browserwatch/history.db", "--data", "other", status=2).stderr

            first.kill()
            site["/"] = text("6")
            eventually(lambda: figure(second, "value") == 6)
            assert (get(f"{second.url}/readyz"), figure(second, "changes_total")) == ("leading\n", 1)
