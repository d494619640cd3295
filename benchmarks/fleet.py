"""What `run` costs with many pages of shops.py, in the long run: `python fleet.py [MONITORS [SECONDS]]`.

Two passes of `check` render every page twice, as a new monitor needs. Then `run` checks each page every SECONDS for
one round in which nothing changes. The long-run cost adds a rendering to every 24th check.
"""

import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import shops
from harness import check, get, project, report, service, serving, timed, total, tree_megabytes

_MAX_RENDERED_SHARE = 1 / 24


def _cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(one.cpu_times()[:4]) for one in [process, *process.children(recursive=True)])


def _stored_megabytes(folder: Path) -> dict[str, float]:
    with closing(sqlite3.connect(folder / ".browserwatch/history.db")) as database:
        sizes = dict(database.execute("SELECT name, sum(pgsize) / 1e6 FROM dbstat GROUP BY name"))
    return {"recordings": sizes["recording"], "bodies": sizes["blob"], "all": sum(sizes.values())}


def main(count: int = 1000, every: int = 90) -> None:
    shops.install()
    with serving("shops.py") as port:
        monitors = {f"m{n}": {"url": shops.url_of(n, port)} for n in range(count)}
        with project(monitors, defaults=shops.VALUES | {"every": every}) as folder:
            report("first pass", count / timed(lambda: check(folder)), "checks/s")
            before = sum(psutil.cpu_times()[:3])
            report("second pass", count / timed(lambda: check(folder)), "checks/s")
            rendering = (sum(psutil.cpu_times()[:3]) - before) / count
            with service(folder) as (process, url):
                cpu, peak = _cpu_seconds(process), 0.0
                while total(metrics := get(f"{url}/metrics"), "browserwatch_check_duration_seconds_count") < count:
                    peak = max(peak, tree_megabytes(process))
                    time.sleep(5)
                checks = total(metrics, "browserwatch_check_duration_seconds_count")
                plain = (_cpu_seconds(process) - cpu) / checks
            assert b"browserwatch_check_failure{" not in metrics
            rendered = total(metrics, "browserwatch_checks_rendered_total") - 2 * count
            report("run: checks that were rendered", rendered, f"of {checks:.0f}")
            report("run: processor time for a check", plain * 1e3, "ms")
            report("run: peak memory", peak, "MB")
            report("processor time for a check that renders, with the server's", rendering * 1e3, "ms")
            report(
                "cores for 10,000 monitors every 15 minutes",
                (plain + rendering * _MAX_RENDERED_SHARE) * 10_000 / 900,
                "",
            )
            for what, size in _stored_megabytes(folder).items():
                report(f"stored: {what}", size, "MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
