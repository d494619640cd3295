import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.model.durations import format_duration, parse_duration


@pytest.mark.parametrize(
    ("typed", "seconds"), [("90", 90), ("1h30m", 5400), ("1H 30M", 5400), ("7 days", 604800), ("500ms", 0.5)]
)
def test_durations(typed, seconds):
    assert parse_duration(typed) == seconds


@pytest.mark.parametrize("typed", ["", "0", "-5m", "1h30", "1 month", "soon", "1e9", "999999d"])
def test_what_is_no_duration(typed):
    with pytest.raises(ValueError, match="duration"):
        parse_duration(typed)


@given(st.integers(1, 10**8))
def test_a_formatted_duration_reads_back_to_within_its_smaller_unit(seconds):
    assert seconds * 0.95 <= parse_duration(format_duration(seconds)) <= seconds
