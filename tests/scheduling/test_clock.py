import pytest

from browserwatch.scheduling.clock import WatchedClock
from tests.conftest import Clock

YEAR = 365 * 86400


@pytest.mark.parametrize(("jump", "way"), [(YEAR, "forward"), (-YEAR, "back")])
def test_a_jump_is_logged_and_counted_once_and_passing_time_is_none(jump, way, caplog):
    wall, steady = Clock(), Clock(5)
    clock = WatchedClock(wall, steady)
    wall.now, steady.now = wall.now + 5000, steady.now + 5000
    assert (clock(), clock.jumps) == (wall.now, 0)
    wall.now += jump
    assert (clock(), clock(), clock.jumps) == (wall.now, wall.now, 1)
    assert caplog.text.count(f"The clock jumped {way} by 365d") == 1


def test_nothing_is_deleted_on_the_word_of_a_jump_until_it_has_stood_for_a_day():
    wall, steady = Clock(), Clock(5)
    clock, before = WatchedClock(wall, steady), wall.now
    wall.now += YEAR
    assert clock.at_least() == before
    wall.now, steady.now = wall.now + 86400, steady.now + 86400
    assert clock.at_least() == wall.now
