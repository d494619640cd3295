import asyncio
import random
from collections import Counter

from browserwatch.scheduling.slots import Slots


class Crowd:
    """Checks that hold their turn until they are let go."""

    def __init__(self, turns):
        self.turns, self.running, self.started, self.tasks = turns, {}, [], {}

    async def arrive(self, name, host, due):
        async def hold():
            async with self.turns.take(host, due):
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
    crowd = Crowd(Slots(1, 1))
    for name, due in (("holder", 0), ("late", 30), ("early", 10), ("middle", 20)):
        await crowd.arrive(name, name, due)
    for name in ("holder", "early", "middle"):
        await crowd.leave(name)
    assert crowd.started == ["holder", "early", "middle", "late"]


async def test_a_slow_host_cannot_take_every_turn():
    crowd = Crowd(Slots(3, 2))
    for n in range(5):
        await crowd.arrive(n, "slow", n)
    await crowd.arrive("other", "quick", 99)
    assert crowd.started == [0, 1, "other"]


async def test_a_turn_stays_with_its_host_only_among_checks_of_the_same_age():
    crowd = Crowd(Slots(1, 1))
    for name, host, due in (("a1", "a", 0), ("b1", "b", 0), ("a2", "a", 0), ("a3", "a", 60)):
        await crowd.arrive(name, host, due)
    for name in ("a1", "a2"):
        await crowd.leave(name)
    assert crowd.started == ["a1", "a2", "b1"]


async def test_spare_turns_are_handed_out():
    spare = [0]
    crowd = Crowd(Slots(1, 5, lambda: spare[0]))
    for n in range(2):
        await crowd.arrive(n, "a", n)
    spare[0] = 1
    await crowd.arrive(2, "a", 2)
    assert crowd.started == [0, 1]


async def test_limits_hold_and_no_turn_is_wasted_whatever_comes_and_goes():
    chance, crowd, hosts = random.Random(1), Crowd(Slots(4, 2)), {}
    for n in range(2000):
        if crowd.tasks and chance.random() < 0.48:
            await crowd.leave(chance.choice(list(crowd.tasks)))
        else:
            hosts[n] = chance.choice("abcd")
            await crowd.arrive(n, hosts[n], chance.uniform(0, 9))
        assert max(Counter(crowd.running.values()).values(), default=0) <= 2
        assert len(crowd.running) == min(
            4, sum(min(2, count) for count in Counter(map(hosts.get, crowd.tasks)).values())
        )
