"""Dates and versions along the real path of a check."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from browserwatch.extract.values import Matches, extract_values
from browserwatch.model.monitor import Monitor
from browserwatch.model.value_spec import ValueSpec
from tests.site import Page, text


def fired(watcher, spec, pages, **keys):
    found = []
    for page in pages:
        watcher.site["/"] = text(page)
        verdict = watcher.check(engine="http", values={"v": spec}, **keys)
        assert verdict.reading.failure is None
        found.append([one.kind for alert in verdict.alerts for one in alert.conditions])
    return found


def test_before_and_after_a_day_leave_that_day_out(watcher):
    spec = {"type": "date", "alert": [{"before": "2031-03-01"}, {"after": "2031-03-01"}, {"equals": "2031-03-01"}]}
    pages = ["1 March 2031 00:00", "1 March 2031 23:59", "2 March 2031", "28 February 2031 23:30"]
    assert fired(watcher, spec, pages, timezone="Asia/Tokyo") == [["equals"], [], ["after"], ["before"]]


def test_a_duration_comes_true_as_time_passes(watcher):
    day = datetime.fromtimestamp(watcher.clock.now, UTC) + timedelta(days=20)
    spec, page = {"type": "date", "alert": [{"before": "14d"}, {"before": "-7d"}]}, [f"{day:%Y-%m-%d}"]
    for days, expected in ((0, []), (7, ["before"]), (1, []), (21, ["before"])):
        watcher.clock.now += days * 86400
        assert fired(watcher, spec, page) == [expected]


@pytest.mark.parametrize(
    ("kind", "pages"),
    [
        ("version", ["v2.9.4", "v2.10.0", "none", "v2.10.0-rc.1"]),
        ("date", ["9 May 2031", "10 May 2031", "none", "1 May 2031"]),
    ],
)
def test_a_rise_and_a_fall_are_seen_also_across_a_gap(watcher, kind, pages):
    spec = {"type": kind, "optional": True, "alert": ["increase", "decrease"]}
    assert fired(watcher, spec, pages) == [[], ["increase"], [], ["decrease"]]


def test_fields_have_types_and_a_date_is_exported_as_unix_time(watcher):
    fields = {
        "version": {"type": "version", "alert": {"increase": True, "if": {"day": {"after": "2031-01-01"}}}},
        "day": {"type": "date", "alert": "never"},
    }
    for version in ("1.9", "1.10"):
        rows = [
            {"id": name, "version": version, "day": day} for name, day in (("a", "2031-03-14"), ("b", "2030-01-01"))
        ]
        watcher.site["/"] = Page(json.dumps(rows), "application/json")
        values = {"v": {"json": "$[*]", "key": "id", "fields": fields}}
        verdict = watcher.check(engine="http", timezone="Europe/Berlin", values=values)
    assert [(one.value, one.keys) for one in verdict.alerts] == [("v.version", ("a",))]
    states = verdict.state.values_and_fields
    assert states["v.day"].numbers["a"] == datetime(2031, 3, 13, 23, tzinfo=UTC).timestamp()
    assert states["v.version"].numbers == {}


def test_tomorrow_is_that_of_the_monitor_s_time_zone():
    now = datetime(2031, 3, 14, 20, tzinfo=UTC).timestamp()
    for zone, day in (("UTC", "2031-03-15"), ("Asia/Tokyo", "2031-03-16")):
        monitor = Monitor(name="m", url="http://a.example/", timezone=zone, values={"v": {"type": "date"}})
        assert extract_values(monitor, {"v": Matches(["Tomorrow"])}, {}, now) == {"v": day}


def test_markup_and_language_on_a_page(watcher):
    page = """<p id=a>Posted <time datetime=2031-03-14T09:00Z>3 days ago</time><p id=b lang=en-US>04/02/2031
      <p id=c>04/02/2031<ul><li>2 May 2031<li>Full<li>9 April 2031<li hidden>1 April 2031</ul>"""
    values = {name: {"select": f"#{name}", "type": "date"} for name in "abc"}
    values["first"] = {"select": "li", "type": "date", "pick": "earliest"}
    assert watcher.read(page, values=values, locale="en-GB").values == {
        "a": "2031-03-14T09:00:00+00:00",
        "b": "2031-04-02",
        "c": "2031-02-04",
        "first": "2031-04-09",
    }
    assert watcher.value(page, {"select": "li", "type": "date", "optional": True}).reason == "ambiguous"


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"type": "date", "alert": {"below": 5}}, "use before, after"),
        ({"alert": {"before": "2031-03-01"}}, "type: date"),
        ({"type": "date", "alert": {"before": "01/03/2031"}}, "like 2031-03-01"),
        ({"type": "date", "alert": {"before": "2031"}}, "like 2031-03-01"),
        ({"type": "version", "tense": "past"}, "is for a date"),
        ({"type": "checksum", "select": "p"}, "whole response"),
        ({"request": "*/api?page=1"}, "without its query"),
    ],
)
def test_mistakes_point_the_way(keys, advice):
    with pytest.raises(ValueError, match=advice):
        ValueSpec.model_validate(keys)
