"""When a pause ends."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.model.pauses import pause_end

BERLIN = "Europe/Berlin"
NOW = datetime.fromisoformat("2030-01-15T12:00+01:00").timestamp()


@pytest.mark.parametrize(
    ("duration", "until", "expected"),
    [
        ("90m", None, "2030-01-15T13:30+01:00"),
        (None, "18:00", "2030-01-15T18:00+01:00"),
        (None, "8:00", "2030-01-16T08:00+01:00"),
        (None, "2030-07-01", "2030-07-01T00:00+02:00"),
        (None, " 2030-07-01 09:15 ", "2030-07-01T09:15+02:00"),
        (None, "2030-07-01T09:15Z", "2030-07-01T09:15+00:00"),
        (None, "2030-10-27T02:30+01:00", "2030-10-27T02:30+01:00"),
    ],
)
def test_an_end_is_read_in_the_timezone(duration, until, expected):
    assert pause_end(duration, until, BERLIN, NOW) == datetime.fromisoformat(expected).timestamp()


@pytest.mark.parametrize(
    ("duration", "until", "message"),
    [
        ("1h", "18:00", "not both"),
        ("soon", None, "not a duration"),
        ("", None, "not a duration"),
        ("0s", None, "out of range"),
        (None, "", "not a time"),
        (None, "25:00", "not a time"),
        (None, "03/04/2030", "Write it like 18:00, 2030-01-16 or"),
        (None, "2030-01-15T12:00", "has passed: it is now 2030-01-15 12:00 CET"),
        (None, "0001-01-01", "has passed"),
        (None, "9999-12-31T23:59", "100 years"),
        (None, "2030-03-31T02:30", "clocks go forward"),
        (None, "2030-10-27T02:30", "Write 2030-10-27T02:30+02:00 or 2030-10-27T02:30+01:00"),
    ],
)
def test_a_bad_end_is_refused_with_its_cause(duration, until, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        pause_end(duration, until, BERLIN, NOW)


@given(st.integers(1, 3 * 365 * 48), st.sampled_from([BERLIN, "America/Santiago", "Australia/Lord_Howe", "UTC"]))
def test_a_local_time_means_the_moment_that_showed_it_or_is_refused(half_hours, timezone):
    moment = NOW + timedelta(minutes=30 * half_hours).total_seconds()
    local = datetime.fromtimestamp(moment, ZoneInfo(timezone))
    if local.replace(fold=0).utcoffset() == local.replace(fold=1).utcoffset():
        assert pause_end(None, f"{local:%Y-%m-%dT%H:%M}", timezone, NOW) == moment
    else:
        with pytest.raises(ValueError, match="comes twice"):
            pause_end(None, f"{local:%Y-%m-%dT%H:%M}", timezone, NOW)
