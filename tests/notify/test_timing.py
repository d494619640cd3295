from datetime import datetime

from browserwatch.notify.priority import Priority
from browserwatch.notify.timing import SendRate, digest_at

START = 1_800_000_000


def waits(kind, count):
    rate, found = SendRate(), []
    for _ in range(count):
        rate.record_failure(kind, START)
        found.append(rate.next_at(Priority.URGENT, START) - START)
    return found


def test_waits_double_up_to_a_limit():
    assert waits("temporary", 11) == [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]
    assert waits("permanent", 2000)[::1999] == [60, 900]


def test_a_success_ends_the_back_off():
    rate = SendRate()
    rate.record_failure("permanent", START)
    rate.record_sent(Priority.URGENT, START)
    assert rate.next_at(Priority.URGENT, START) <= START


def test_a_clock_that_is_put_back_holds_nothing_up():
    rate = SendRate()
    rate.record_failure("temporary", START)
    assert rate.next_at(Priority.URGENT, START - 86400) <= START - 86400


def test_200_monitors_that_fail_over_a_quarter_of_an_hour_make_a_few_messages():
    rate, messages = SendRate(), 0
    for now in (START + number * 4.5 for number in range(200)):
        if rate.next_at(Priority.OUTAGE, now) <= now:
            rate.record_sent(Priority.OUTAGE, now)
            messages += 1
    assert messages == 6


def test_a_digest_keeps_its_local_hour_across_daylight_saving():
    oldest = datetime.fromisoformat("2027-03-27T09:00+01:00").timestamp()
    assert (
        digest_at("0 8 * * *", oldest, "Europe/Berlin") == datetime.fromisoformat("2027-03-28T08:00+02:00").timestamp()
    )
