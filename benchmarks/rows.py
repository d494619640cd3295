"""Measures how processor time and memory grow with a listing whose rows have fields.

The measured check finds every price lower and a tenth of the rows replaced. It confirms that, alerts and stores it.
"""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from harness import COMMAND, check, free_port, get, project, report, started, until

SIZES = (5, 500, 5_000)
PRICE = {"type": "number", "alert": {"falls_by": "10%", "if": {"stock": {"contains": "in stock"}}}}
VALUES = {
    "browser": {"rows": "li", "key": "a", "link": "a", "fields": {"price": PRICE | {"select": "b"}, "stock": "i"}},
    "http": {"json": "$", "key": "name", "link": "url", "fields": {"price": PRICE, "stock": "stock"}},
}
FILES = {"browser": "index.html", "http": "index.json"}


def publish(folder: Path, numbers: range, base_price: int) -> None:
    items = [
        {"name": f"Item {n}", "url": f"/{n}", "price": f"${base_price + n / 100:.2f}", "stock": "In stock"}
        for n in numbers
    ]
    rows = ("<li><a href={url}>{name}</a> <b>{price}</b> <i>{stock}</i>".format(**item) for item in items)
    (folder / "index.html").write_text("<!doctype html><ul>" + "".join(rows))
    (folder / "index.json").write_text(json.dumps(items))


def measured_check(folder: Path) -> tuple[float, float]:
    """Returns the processor seconds and the peak megabytes of `check` and all of its child processes."""
    seconds, peak = dict[int, float](), 0
    with (folder / "result").open("w") as result:
        process = psutil.Popen([COMMAND, "check", "--json"], cwd=folder, stdout=result, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                seconds |= {one.pid: sum(one.cpu_times()[:2]) for one in family}
                peak = max(peak, sum(one.memory_full_info().pss for one in family))
            time.sleep(0.05)
    assert "v.price" in [alert["value"] for alert in json.loads((folder / "result").read_text())["alerts"]]
    return sum(seconds.values()), peak / 1e6


def main() -> None:
    for engine, value in VALUES.items():
        for size in map(int, sys.argv[1:] or SIZES):
            url = f"http://127.0.0.1:{(port := free_port())}/{FILES[engine]}"
            monitor = {"url": url, "engine": engine, "timeout": "2m", "values": {"v": value | {"alert": "new"}}}
            server = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(port)]
            with project({"listing": monitor}) as folder, started(server, folder):
                publish(folder, range(size), 900)
                until(lambda url=url: get(url))
                check(folder)
                time.sleep(1)  # the server's Last-Modified counts whole seconds
                publish(folder, range(size // 10, size + size // 10), 700)
                seconds, megabytes = measured_check(folder)
            report(f"{engine}, {size:,} rows: processor time", seconds, "s")
            report(f"{engine}, {size:,} rows: peak memory", megabytes, "MB")


if __name__ == "__main__":
    main()
