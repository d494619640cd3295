from datetime import UTC, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.model.durations import parse_duration
from browserwatch.model.intervals import interval
from browserwatch.model.monitor import Monitor
from browserwatch.scheduling.due import first_due, next_due


def monitor(url="http://a.example/", **keys):
    return Monitor.model_validate({"name": "m", "url": url, **keys})


def times(one, start, count):
    moments = [datetime.fromisoformat(start).timestamp()]
    for _ in range(count):
        moments.append(next_due(one, moments[-1]))
    return moments[1:]


@given(st.integers(1, 10**6), st.integers(0, 99))
def test_checks_are_one_interval_apart(every, page):
    moments = times(monitor(f"http://a.example/{page}", every=every), "2030-01-01T00:00Z", 5)
    assert [later - sooner for sooner, later in pairwise(moments)] == pytest.approx([every] * 4, abs=1e-3)


def test_starts_are_spread_over_the_interval():
    minutes = [int(next_due(monitor(f"http://a.example/{n}", every="10m"), 0) // 60) for n in range(1000)]
    assert all(60 < minutes.count(minute) < 140 for minute in range(10))


@pytest.mark.parametrize(("start", "hours"), [("2030-03-29T12:00Z", [23.5, 23.5]), ("2030-10-25T12:00Z", [24, 25])])
def test_a_daily_cron_runs_once_a_day_across_daylight_saving(start, hours):
    moments = times(monitor(cron="30 2 * * *", timezone="Europe/Berlin"), start, 3)
    assert [(later - sooner) / 3600 for sooner, later in pairwise(moments)] == hours


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Havana"])
@pytest.mark.parametrize("cron", ["*/30 * * * *", "30 0 * * *", "30 1 * * *", "15 2 * * *"])
def test_a_cron_has_the_same_times_from_wherever_they_are_asked_for_around_a_clock_change(zone, cron):
    one, year = monitor(cron=cron, timezone=zone), range(1893456000, 1893456000 + 365 * 86400, 86400)
    offset = [datetime.fromtimestamp(day, ZoneInfo(zone)).utcoffset() for day in year]
    for day in (day for day, (before, after) in zip(year, pairwise(offset), strict=False) if before != after):
        chain = times(one, datetime.fromtimestamp(day - 86400, UTC).isoformat(), 200 if cron[0] == "*" else 5)
        gaps = {later - sooner for sooner, later in pairwise(chain)}
        assert gaps == {1800} if cron[0] == "*" else 23 * 3600 <= min(gaps) <= max(gaps) <= 25 * 3600
        for moment in range(day, day + 86400, 600):
            assert next_due(one, moment) == next(due for due in chain if due > moment)


def test_what_was_missed_is_made_up_once_and_spread_out():
    now = 10**9
    starts = [first_due(monitor(f"http://a.example/{n}"), now - 86400, now, batch_size=1000) - now for n in range(200)]
    assert 0 <= min(starts) < 5 and 55 < max(starts) <= 60
    assert first_due(monitor(every="1d"), now - 1, now, batch_size=1) == next_due(monitor(every="1d"), now)


@pytest.mark.parametrize(
    ("cron", "gap"),
    [
        ("*/5 * * * *", "5m"),
        ("* * * * *", "1m"),
        ("0 9-17 * * 1-5", "64h"),
        ("0 0 1 * *", "31d"),
        ("0 8,9 * * *", "23h"),
    ],
)
def test_a_crons_interval_is_its_longest_gap(cron, gap):
    assert interval(monitor(cron=cron)) == parse_duration(gap)
