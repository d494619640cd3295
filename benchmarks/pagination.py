"""Measures how processor time and memory grow with a listing's pages, of 50 rows each.

The measured check reads every page once, finds every price lower, alerts and stores that.
"""

import sys
from pathlib import Path

from harness import check, free_port, get, project, report, started, until
from rows import VALUES, measured_check

ROWS, SIZES = 50, (1, 10, 100)
LOAD_MORE = """<button class=next>More</button><script>let n = 0; const button = document.querySelector('button');
button.onclick = async () => {{
  document.querySelector('ul').insertAdjacentHTML('beforeend', await (await fetch(`${{++n}}.txt`)).text());
  button.disabled = n == {last};
}}; button.disabled = n == {last}</script>"""


def publish(folder: Path, pages: int, base_price: int) -> None:
    for page in range(pages):
        numbers = range(page * ROWS, (page + 1) * ROWS)
        rows = "".join(
            f"<li><a href=/{n}>Item {n}</a> <b>${base_price + n / 100:.2f}</b> <i>In stock</i>" for n in numbers
        )
        link = f"<a class=next href=links-{page + 1}.html>Next</a>" * (page + 1 < pages)
        (folder / f"links-{page}.html").write_text(f"<!doctype html><ul>{rows}</ul>{link}")
        (folder / f"{page}.txt").write_text(rows)
    first = (folder / "0.txt").read_text()
    (folder / "more-0.html").write_text(f"<!doctype html><ul>{first}</ul>" + LOAD_MORE.format(last=pages - 1))


def main() -> None:
    for kind in sys.argv[1:2] or ("links", "more"):
        for size in map(int, sys.argv[2:] or SIZES):
            url = f"http://127.0.0.1:{(port := free_port())}/{kind}-0.html"
            keys = {"pages": {"next": ".next"}, "confirm": False, "render": "always"}
            server = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(port)]
            monitor = {"url": url, **keys, "values": {"v": VALUES["browser"]}}
            with project({"listing": monitor}) as folder, started(server, folder):
                publish(folder, size, 900)
                until(lambda url=url: get(url))
                check(folder)
                publish(folder, size, 700)
                seconds, megabytes = measured_check(folder)
            report(f"{kind}, {size} pages: processor time", seconds, "s")
            report(f"{kind}, {size} pages: peak memory", megabytes, "MB")


if __name__ == "__main__":
    main()
