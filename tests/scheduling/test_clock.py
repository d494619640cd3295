import pytest

from browserwatch.scheduling.clock import JumpDetectingClock
from tests.conftest import Clock

YEAR = 365 * 86400


@pytest.mark.parametrize(("jump", "direction"), [(YEAR, "forward"), (-YEAR, "back")])
def test_a_jump_is_logged_and_counted_once_and_passing_time_is_none(jump, direction, caplog):
    wall, monotonic = Clock(), Clock(5)
    clock = JumpDetectingClock(wall, monotonic)
    wall.now, monotonic.now = wall.now + 5000, monotonic.now + 5000
    assert (clock(), clock.jumps) == (wall.now, 0)
    wall.now += jump
    assert (clock(), clock(), clock.jumps) == (wall.now, wall.now, 1)
    assert caplog.text.count(f"The clock jumped {direction} by 365d") == 1


def test_the_trusted_time_ignores_a_jump_forward_until_it_has_lasted_a_day():
    wall, monotonic = Clock(), Clock(5)
    clock, before = JumpDetectingClock(wall, monotonic), wall.now
    wall.now += YEAR
    assert clock.trusted_time() == before
    wall.now, monotonic.now = wall.now + 86400, monotonic.now + 86400
    assert clock.trusted_time() == wall.now
