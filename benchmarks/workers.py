"""The queue's own ceiling: `run`, workers and PostgreSQL, with a reader that answers at once.

All else is real: the schedule, slots, the queue, locks, `decide`, and a commit that waits for the disk.
Run it from the project's root: PYTHONPATH=. .venv/bin/python benchmarks/workers.py [MONITORS]
"""

import asyncio
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from harness import get, project, report, service, started, total, until

from browserwatch.config.reload import ConfigFile
from browserwatch.engines.reader import Reader
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.model.readings import Reading
from browserwatch.scheduling.worker import Worker
from browserwatch.storage.database import Database
from tests.postgres import Postgres, ask

HOSTS = 500
WARM_UP_SECONDS, SECONDS = 10, 30


class TrivialReader(Reader):
    async def read(self, monitors, plans, login=None):
        return [Reading(one.url, values={"text": "same"}) for one, plan in zip(monitors, plans, strict=True)]


async def work() -> None:
    file = ConfigFile(Path("monitors.yaml"))
    async with Database(str(file.config.settings.database)) as database:
        await Worker(file, database, TrivialReader(BrowserSettings())).run()


def cpu_seconds(processes: list[psutil.Process]) -> float:
    seconds = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])  # with its children that have ended
    return seconds


def measure(postgres: Postgres, count: int, size: int) -> None:
    url = postgres.new_database()
    monitors = {f"m{n}": {"url": f"http://host{n % HOSTS}.example/{n}"} for n in range(size)}
    with project(monitors, database=url, defaults={"engine": "http", "every": 1}) as folder, ExitStack() as running:
        leader, address = running.enter_context(service(folder))
        command = [sys.executable, str(Path(__file__).absolute()), "work"]
        workers = [running.enter_context(started(command, folder)) for _ in range(count)]
        until(lambda: total(get(f"{address}/metrics"), "browserwatch_workers") == count, pause=1)
        time.sleep(WARM_UP_SECONDS)
        [(checkpointer,)] = ask(url, "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'")
        server = psutil.Process(checkpointer).parent()

        def sample() -> list[float]:
            [(checks,)] = ask(url, "SELECT sum(revision) FROM monitor")
            parts = [leader], workers, [server, *server.children()]
            return [time.perf_counter(), float(checks), *map(cpu_seconds, parts)]

        before = sample()
        time.sleep(SECONDS)
        seconds, checks, *cpu = (end - start for start, end in zip(before, sample(), strict=True))
        metrics = get(f"{address}/metrics")
        assert b"browserwatch_check_failure{" not in metrics and total(metrics, "browserwatch_workers") == count
        report(f"workers: {count}", checks / seconds, "checks/s")
        for name, used in zip(("run", "the workers", "PostgreSQL"), cpu, strict=True):
            report(f"  CPU of {name}", 1000 * used / checks, "ms a check")
        report("  memory of run", leader.memory_info().rss / 1e6, "MB")
        report("  memory of a worker, without a browser", workers[0].memory_info().rss / 1e6, "MB")
        others = "datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        report("  connections", ask(url, f"SELECT count(*) FROM pg_stat_activity WHERE {others}")[0][0], "")


def main(size: int = 10_000) -> None:
    with Postgres(durable=True) as postgres:
        for count in (1, 3):
            measure(postgres, count, size)


if __name__ == "__main__":
    asyncio.run(work()) if sys.argv[1:] == ["work"] else main(*map(int, sys.argv[1:]))
