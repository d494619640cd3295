"""Browser checks a second through `check` and `run`, beside a plain Playwright loop on the same pages."""

import asyncio
import shutil
import statistics

from harness import browserwatch, check, checks_per_second, get, project, report, serving, timed
from playwright.async_api import async_playwright
from sites import HOSTS

PAGES = 60
# The kind of page, and how many hosts they are spread over.
CASES = {
    "light pages, 20 hosts": ("light", 20),
    "light pages, one host": ("light", 1),
    "16 photos a page, 5 hosts": ("photos", 5),
    "1 MB of script, 5 hosts": ("heavy", 5),
    "data after 2 s, 20 hosts": ("slow", 20),
}
DEFAULTS = {"every": 1, "values": {"price": {"select": ".preis", "type": "number"}}}


async def plain_loop(urls: list[str]) -> None:
    """What a short script would do, ten pages at a time. It neither settles, confirms nor stores."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        room = asyncio.Semaphore(10)

        async def read(url: str) -> None:
            async with room:
                page = await browser.new_page()
                await page.goto(url)
                await page.inner_text(".preis")
                await page.close()

        await asyncio.gather(*map(read, urls))


def measure(name: str, urls: list[str], advance: str) -> None:
    plain = PAGES / timed(lambda: asyncio.run(plain_loop(urls)))
    report(f"{name}: plain loop", plain, "pages/s")
    with project({f"m{n}": {"url": url} for n, url in enumerate(urls)}, defaults=DEFAULTS) as folder:
        rates, results = {"check, first pass": PAGES / timed(lambda: check(folder))}, []
        get(advance)
        rates["check, a tenth changed"] = PAGES / timed(lambda: results.extend(check(folder)))
        assert sorted(result["status"] for result in results) == ["changed"] * (PAGES // 10) + ["unchanged"] * (
            PAGES * 9 // 10
        )
        rates["run"] = checks_per_second(folder, warm_up=4, seconds=12)
    for how, rate in rates.items():
        report(f"{name}: {how}", rate, f"checks/s, {rate / plain:.1f} times the loop")


def main() -> None:
    with serving() as port:
        with project({"one": {"url": f"http://127.0.0.1:{port}/page/light/1"}}, defaults=DEFAULTS) as folder:
            for command in ("--help", "check"):
                times = [timed(lambda command=command: browserwatch(folder, command)) for _ in range(5)]
                report(f"one monitor: {command}", statistics.median(times), "s")
        for name, (kind, hosts) in CASES.items():
            urls = [f"http://{HOSTS[n % hosts]}:{port}/page/{kind}/{n}" for n in range(PAGES)]
            measure(name, urls, f"http://127.0.0.1:{port}/advance")


if __name__ == "__main__":
    main()
