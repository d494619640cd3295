"""Times an alert from its commit to its webhook, the deliverer's idle cost, and how diffs scale.

Run it from the project's root: .venv/bin/python benchmarks/alert_latency.py
"""

import asyncio
import random
import statistics
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web
from aiohttp.test_utils import RawTestServer

from browserwatch.config.settings import Config, Settings
from browserwatch.model.alerts import Alert, Notice
from browserwatch.model.conditions import Condition
from browserwatch.model.diffs import diff
from browserwatch.notify import outbox
from browserwatch.notify.deliverer import Deliverer
from browserwatch.storage.database import Database

ALERTS = 10
# Just over the pace that a receiver is held to, so that no alert waits for the one before.
SECONDS_APART = 1.05
IDLE_SECONDS = 6

Pair = tuple[list[str], list[str]]


async def time_delivery(folder: Path) -> None:
    arrivals = asyncio.Queue[float]()

    async def receive(request: web.BaseRequest) -> web.Response:
        await request.read()
        arrivals.put_nowait(time.perf_counter())
        return web.Response(text="ok")

    async with RawTestServer(receive) as server, Database(folder / "history.db") as database:
        url = str(server.make_url("/"))
        receivers = {"webhook": {"webhook": {"url": url}}, "slack": {"slack": {"webhook_url": url}}}
        deliverer = Deliverer(database, Config(Settings.model_validate({"receivers": receivers}), {}).targets())
        running = asyncio.create_task(deliverer.run())
        for name in receivers:
            waits = []
            for number in range(ALERTS):
                await asyncio.sleep(SECONDS_APART)
                alert = Alert("change", "price", (Condition("below", "400"),), 429.0, 389.0)
                notice = Notice(f"{name}-{number}", time.time(), "espresso", "Espresso", url, (alert,))
                started = time.perf_counter()
                await database.write(outbox.enqueue, notice, [name], None)
                deliverer.wake()
                waits.append(1000 * (await arrivals.get() - started))
            print(f"commit to {name}: median {statistics.median(waits):.0f} ms, slowest {max(waits):.0f} ms")
        await asyncio.sleep(SECONDS_APART)
        used = time.process_time()
        await asyncio.sleep(IDLE_SECONDS)
        print(f"idle: {(time.process_time() - used) / IDLE_SECONDS:.2%} of a core")
        running.cancel()
        await asyncio.wait([running])


def rows(count: int, price: int = 5) -> list[str]:
    return [f"Item {number} of the list costs {price} today" for number in range(count)]


def few_edits(count: int) -> Pair:
    return rows(count), [line if index % 100 else f"{line}!" for index, line in enumerate(rows(count))]


def every_line_differs(count: int) -> Pair:
    return rows(count), rows(count, price=6)


def shuffled(count: int) -> Pair:
    return rows(count), random.Random(1).sample(rows(count), count)


def repeating_lines(count: int) -> Pair:
    chance = random.Random(1)
    return chance.choices(["yes", "no", "maybe"], k=count), chance.choices(["yes", "no", "maybe"], k=count)


def one_long_line(count: int) -> Pair:
    old, new = few_edits(count * 3 // 2)
    return [" ".join(old)], [" ".join(new)]


def time_diffs(shape: Callable[[int], Pair]) -> None:
    small, large = (
        min(timeit.repeat(partial(diff, *map("\n".join, shape(count))), timer=time.process_time, number=1, repeat=3))
        for count in (2_000, 20_000)
    )
    name = shape.__name__.replace("_", " ")
    print(
        f"diff, {name}: {small * 1000:.0f} ms, and {large * 1000:.0f} ms at ten times the size ({large / small:.0f}×)"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        asyncio.run(time_delivery(Path(temporary)))
    for one in (few_edits, every_line_differs, shuffled, repeating_lines, one_long_line):
        time_diffs(one)
