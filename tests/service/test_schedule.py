import asyncio
from contextlib import nullcontext

from browserwatch.core.monitor import Monitor
from browserwatch.history.database import DatabaseError
from browserwatch.service.schedule import Scheduler
from tests.conftest import Clock


class Bench:
    """A scheduler whose checks only note who was checked, and last until `finish`."""

    def __init__(self):
        self.clock, self.checked, self.lags, self.error = Clock(), [], [], None
        self.scheduler = Scheduler(self, lambda record: None, self.lags.append, self.clock)
        self._tasks, self._gate = [], asyncio.Event()

    def turn(self, group, due):
        return nullcontext()

    async def check(self, group):
        self.checked.append([monitor.name for monitor in group])
        await self._gate.wait()
        if self.error:
            raise self.error
        return []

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
    assert min(bench.lags) > 29
    await bench.finish()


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
    assert (bench.scheduler.storage_error, await bench.after(20)) == ("Full.", [["m"]])
    bench.error = None
    await bench.finish()
    assert bench.scheduler.storage_error is None
