"""Measures `run` when more is due than the machine can do, and one host never answers in time."""

import statistics
import time
from collections import Counter

from harness import get, project, report, service, serving, total, tree_megabytes
from prometheus_client.parser import text_string_to_metric_families
from sites import HOSTS

QUICK, STUCK, SECONDS = 400, 100, 210


def main() -> None:
    with serving() as port:
        monitors = {f"q{n}": {"url": f"http://{HOSTS[1 + n % 19]}:{port}/page/{n}"} for n in range(QUICK)}
        monitors |= {f"s{n}": {"url": f"http://{HOSTS[0]}:{port}/data/{n}?wait=999"} for n in range(STUCK)}
        with project(monitors, defaults={"every": 1, "render": "always"}) as folder, service(folder) as (process, url):
            sizes = []
            for _ in range(SECONDS // 5):
                time.sleep(5)
                sizes.append(tree_megabytes(process))
            metrics = get(f"{url}/metrics")

    checks = Counter[str]()
    for family in text_string_to_metric_families(metrics.decode()):
        for sample in family.samples:
            if sample.name == "browserwatch_checks_total" and sample.labels["monitor"].startswith("q"):
                checks[sample.labels["monitor"]] += int(sample.value)
    third, lag = len(sizes) // 3, "browserwatch_schedule_lag_seconds"
    report("overload: the other hosts", checks.total() / SECONDS, "checks/s")
    report("overload: most checks of one monitor, less the fewest", max(checks.values()) - min(checks.values()), "")
    report("overload: mean lag in the metrics", total(metrics, f"{lag}_sum") / total(metrics, f"{lag}_count"), "s")
    for name, part in (("first", sizes[:third]), ("middle", sizes[third:-third]), ("last", sizes[-third:])):
        report(f"overload: memory, {name} third", statistics.median(part), f"MB median, {max(part):.0f} peak")


if __name__ == "__main__":
    main()
