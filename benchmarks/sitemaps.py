"""Measures the processor time and memory of `check` on sitemaps of growing size, with `engine: http`."""

import os
import subprocess
from pathlib import Path

from harness import COMMAND, get, project, report, serving


def measure(folder: Path, what: str) -> None:
    process = subprocess.Popen([COMMAND, "check", "--json"], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    report(f"{what}, processor time", usage.ru_utime + usage.ru_stime, "s")
    report(f"{what}, peak memory", usage.ru_maxrss / 1000, "MB")


def main() -> None:
    with serving() as port:
        for count in (1, 500, 5000):
            for_each = {"sitemap": f"http://127.0.0.1:{port}/sitemap/{count}", "max": count}
            values = {"price": {"json": "$.price", "type": "number"}}
            with project({"site": {"for_each": for_each, "engine": "http", "values": values}}) as folder:
                measure(folder, f"sitemap of {count:,}, first pass")
                get(f"http://127.0.0.1:{port}/advance")
                measure(folder, f"sitemap of {count:,}, a tenth changed")


if __name__ == "__main__":
    main()
