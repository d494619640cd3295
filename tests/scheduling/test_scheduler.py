import asyncio

import pytest

from browserwatch.model.monitor import Monitor
from browserwatch.model.state import State
from browserwatch.scheduling.host_limits import on_this_machine
from browserwatch.scheduling.scheduler import Scheduler
from browserwatch.storage.database import DatabaseError
from browserwatch.storage.outage import Outage
from tests.conftest import Clock


class Bench:
    """A scheduler whose checks only note who was checked, and last until `finish`."""

    def __init__(self):
        self.clock, self.checked, self.lags, self.error, self.outage = Clock(), [], [], None, Outage()
        host_limits = on_this_machine(1000, lambda: 0, 1000)
        self.scheduler = Scheduler(
            host_limits, self.check, lambda _, lag: self.lags.append(lag), self.outage, self.clock
        )
        self._tasks, self._gate = [], asyncio.Event()

    async def check(self, group, failure):
        self.checked.append([monitor.name for monitor in group])
        await self._gate.wait()
        if self.error:
            raise self.error
        return [State(checked_at=self.clock.now) for _ in group]

    def follow(self, *monitors, checked_at=None):
        self.scheduler.follow({monitor.name: monitor for monitor in monitors}, checked_at or {})

    async def after(self, seconds):
        self.clock.now += seconds
        self.checked = []
        self._tasks += self.scheduler.start_due(self.clock.now)
        await asyncio.sleep(0)
        return self.checked

    async def finish(self):
        self._gate.set()
        await asyncio.gather(*self._tasks)
        self._gate.clear()


def monitor(name="m", **keys):
    return Monitor.model_validate({"name": name, "url": "http://a.example/", "every": 600, **keys})


async def test_a_monitor_never_overlaps_itself_and_missed_turns_are_not_repeated():
    bench = Bench()
    bench.follow(monitor())
    assert [await bench.after(1), await bench.after(6000)] == [[["m"]], []]
    await bench.finish()
    assert [await bench.after(0), await bench.after(600)] == [[], [["m"]]]
    await bench.finish()


async def test_monitors_of_one_page_are_checked_together_and_paused_ones_not_at_all():
    bench = Bench()
    bench.follow(monitor("a"), monitor("b", values={"v": "p"}), monitor("c", locale="de"), monitor("d", paused=True))
    assert await bench.after(30) == [["a", "b"], ["c"]]
    await bench.finish()
    assert min(bench.lags) > 29


async def test_a_reload_checks_edited_readings_at_once_and_drops_removed_monitors():
    bench, same = Bench(), monitor("same")
    recently = dict.fromkeys(("same", "retitled", "edited", "removed"), bench.clock.now)
    bench.follow(same, monitor("retitled"), monitor("edited"), monitor("removed"), checked_at=recently)
    bench.follow(same, monitor("retitled", title="New"), monitor("edited", exclude=".ad"), checked_at=recently)
    assert await bench.after(1) == [["edited"]]
    assert await bench.after(600) == [["retitled", "same"]]
    await bench.finish()


async def test_a_monitor_edited_during_its_check_is_checked_again_afterwards():
    bench = Bench()
    bench.follow(monitor())
    await bench.after(1)
    bench.follow(monitor(exclude=".ad"))
    assert await bench.after(1) == []
    await bench.finish()
    assert await bench.after(0) == [["m"]]
    await bench.finish()


async def test_a_check_that_could_not_be_stored_is_repeated_soon():
    bench = Bench()
    bench.follow(monitor(every="1d"))
    bench.error = DatabaseError("Full.")
    await bench.after(1)
    await bench.finish()
    assert (bench.outage.is_on, await bench.after(20)) == (True, [["m"]])
    bench.error = None
    await bench.finish()
    assert not bench.outage.is_on


@pytest.mark.parametrize("jump", [86400 * 30, -86400 * 30])
async def test_after_the_clock_jumps_each_monitor_is_checked_once_a_period_and_not_all_at_once(jump):
    bench = Bench()
    monitors = [monitor(f"m{number}", url=f"http://a.example/{number}") for number in range(300)]
    bench.follow(*monitors, checked_at={one.name: bench.clock.now for one in monitors})
    bench.clock.now += jump
    bench.scheduler.plan_again(bench.clock.now)
    batches = [await bench.after(1) for _ in range(600)]
    await bench.finish()
    assert sorted(name for batch in batches for [name] in batch) == sorted(one.name for one in monitors)
    assert max(map(len, batches)) < 30
