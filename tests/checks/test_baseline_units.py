"""A baseline's unit lasts from one check to the next, in both engines."""

import pytest

from browserwatch.notify.wording import news


@pytest.mark.parametrize("engine", ["browser", "http"])
def test_later_readings_are_converted_into_the_first_ones_unit(watcher, engine):
    def check(shown, **keys):
        watcher.site["/"] = f"<p>Free: {shown};</p>"
        spec = {"regex": "Free: (.*);", "type": "number", "optional": True, "alert": {"below": 100}, **keys}
        return watcher.check(engine=engine, values={"disk": spec}, timeout=8)

    check("900 MB")
    grown = check("1.5 GB")
    assert (grown.reading.values, grown.alerts) == ({"disk": 1500}, ())
    assert check("unknown").reading.values == {"disk": None}
    check("1.5 GB")
    [alert] = check("0.05 GB").alerts
    assert news(alert, 0).startswith("disk 1500 MB → 50 MB (−96.7%)")
    assert check("4%").reading.failure.reason == "unit"
    edited = check("4%", unit="%")
    assert (edited.status, edited.state.values["disk"].units) == ("first", {"": "%"})
