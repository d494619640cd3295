import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.model.errors import Failure
from browserwatch.model.retry_after import MAX_HOLD, Backoff, with_pause

DATE = "Tue, 01 Jan 2030 00:00:00 GMT"


def asked_pause(status, headers):
    return getattr(with_pause(Failure("http_status", "Refused."), status, headers), "seconds", None)


@pytest.mark.parametrize(
    ("status", "headers", "pause"),
    [
        (429, {}, 0),
        (429, {"retry-after": "soon"}, 0),
        (429, {"retry-after": " 120 "}, 120),
        (503, {"retry-after": "Tue, 01 Jan 2030 00:01:30 GMT", "date": DATE}, 90),
        (503, {"retry-after": "9" * 400}, MAX_HOLD),
        (503, {"retry-after": "Mon, 31 Dec 2029 00:00:00 GMT", "date": DATE}, None),
        (503, {}, None),
    ],
)
def test_what_a_server_asks_for(status, headers, pause):
    assert asked_pause(status, headers) == pause


@given(st.text(), st.sampled_from([DATE, ""]) | st.text())
def test_no_header_asks_for_more_than_the_limit(retry_after, date):
    assert 0 <= asked_pause(429, {"retry-after": retry_after, "date": date}) <= MAX_HOLD


def test_guesses_double_but_not_for_checks_that_were_refused_together():
    hold, lengths = Backoff(), []
    for _ in range(7):
        at = hold.until
        hold = hold.renewed(0, at).renewed(0, at + 1)
        lengths.append(hold.until - at)
    assert lengths == [30, 60, 120, 240, 480, 900, 900]
