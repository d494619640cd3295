import asyncio
import random
from collections import Counter

from browserwatch.scheduling.slots import Slots


class FakeChecks:
    """Checks that hold their slot until `leave` is called."""

    def __init__(self, slots):
        self.slots, self.running, self.started, self.tasks = slots, {}, [], {}

    async def arrive(self, name, host, due):
        async def hold():
            async with self.slots.take(host, due):
                self.started.append(name)
                self.running[name] = host
                try:
                    await asyncio.Event().wait()
                finally:
                    del self.running[name]

        self.tasks[name] = asyncio.create_task(hold())
        await self.settle()

    async def leave(self, name):
        self.tasks.pop(name).cancel()
        await self.settle()

    async def settle(self):
        for _ in range(5):
            await asyncio.sleep(0)


async def test_the_oldest_goes_first():
    checks = FakeChecks(Slots(1, 1))
    for name, due in (("holder", 0), ("late", 30), ("early", 10), ("middle", 20)):
        await checks.arrive(name, name, due)
    for name in ("holder", "early", "middle"):
        await checks.leave(name)
    assert checks.started == ["holder", "early", "middle", "late"]


async def test_a_slow_host_cannot_take_every_slot():
    checks = FakeChecks(Slots(3, 2))
    for n in range(5):
        await checks.arrive(n, "slow", n)
    await checks.arrive("other", "quick", 99)
    assert checks.started == [0, 1, "other"]


async def test_a_slot_stays_with_its_host_only_among_checks_of_the_same_age():
    checks = FakeChecks(Slots(1, 1))
    for name, host, due in (("a1", "a", 0), ("b1", "b", 0), ("a2", "a", 0), ("a3", "a", 60)):
        await checks.arrive(name, host, due)
    for name in ("a1", "a2"):
        await checks.leave(name)
    assert checks.started == ["a1", "a2", "b1"]


async def test_spare_slots_are_handed_out():
    spare = [0]
    checks = FakeChecks(Slots(1, 5, lambda: spare[0]))
    for n in range(2):
        await checks.arrive(n, "a", n)
    spare[0] = 1
    await checks.arrive(2, "a", 2)
    assert checks.started == [0, 1]


async def test_limits_hold_and_no_slot_is_wasted_whatever_comes_and_goes():
    rng, checks, hosts = random.Random(1), FakeChecks(Slots(4, 2)), {}
    for n in range(2000):
        if checks.tasks and rng.random() < 0.48:
            await checks.leave(rng.choice(list(checks.tasks)))
        else:
            hosts[n] = rng.choice("abcd")
            await checks.arrive(n, hosts[n], rng.uniform(0, 9))
        assert max(Counter(checks.running.values()).values(), default=0) <= 2
        assert len(checks.running) == min(
            4, sum(min(2, count) for count in Counter(map(hosts.get, checks.tasks)).values())
        )
