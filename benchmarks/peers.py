"""browserwatch beside urlwatch and webchanges, on the pages of shops.py: `python peers.py [PAGES [NAME…]]`.

Each tool reads every page once. Then some prices change before each pass, which is timed as a whole process and must
report every new price. browserwatch makes 24 passes, since it renders a page at least that often. The others do the
same work in each pass, so they make one.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import shops
import yaml
from harness import COMMAND, get, report, serving, tree_megabytes

_CHROMIUM = shutil.which("chromium-headless-shell") or ""
_FILTERS = [{"css": ".cost, .left"}, "html2text"]


@dataclass
class Tool:
    command: list[str | Path]
    passes: int = 1
    environment: dict[str, str] = field(default_factory=dict)


@dataclass
class Pass:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: str


def browserwatch(urls: list[str], folder: Path, passes: int = 24, **keys: str) -> Tool:
    monitors = {f"m{n}": {"url": url} for n, url in enumerate(urls)}
    (folder / "monitors.yaml").write_text(yaml.safe_dump({"defaults": shops.VALUES | keys, "monitors": monitors}))
    return Tool([COMMAND, "check", "--json"], passes)


def urlwatch(urls: list[str], folder: Path) -> Tool:
    """It reads as soon as the price is there, which is its fastest setting."""
    programs = _installed("urlwatch==2.29")
    jobs = [{"navigate": url, "wait_until": "commit", "wait_for": ".cost", "filter": _FILTERS} for url in urls]
    (folder / "jobs.yaml").write_text(yaml.safe_dump_all(jobs))
    # It can only use Playwright's own download, so the same Chromium is put in that place.
    environment = {"PLAYWRIGHT_BROWSERS_PATH": str(folder)}
    plan = subprocess.check_output(
        [programs / "playwright", "install", "--dry-run", "--only-shell", "chromium"],
        env=os.environ | environment,
        text=True,
    )
    place = Path(re.findall(r"\S+chromium_headless_shell-\d+", plan)[0], "chrome-headless-shell-linux64")
    place.mkdir(parents=True)
    (place / "chrome-headless-shell").symlink_to(_CHROMIUM)
    files = ["--urls=jobs.yaml", "--config=settings.yaml", "--cache=history.db"]
    return Tool([programs / "urlwatch", *files], environment=environment)


def webchanges(urls: list[str], folder: Path) -> Tool:
    """It reads as soon as the price is there, and loads no images."""
    waiting = {"use_browser": True, "wait_until": "commit", "wait_for_selector": ".cost"}
    switches = ["--disable-gpu", "--blink-settings=imagesEnabled=false"]
    # Otherwise it sends If-Modified-Since for every script, and gets none of them.
    job = waiting | {"no_conditional_request": True, "switches": switches, "filters": _FILTERS}
    jobs = [{"url": url, **job} for url in urls]
    (folder / "jobs.yaml").write_text(yaml.safe_dump_all(jobs))
    (folder / "settings.yaml").write_text(yaml.safe_dump({"version_check": {"enabled": False}}))
    files = [f"--jobs={folder}/jobs.yaml", f"--config={folder}/settings.yaml", f"--database={folder}/history.db"]
    command = [_installed("webchanges[use_browser]==3.37.*") / "webchanges", *files, "--max-workers=6"]
    return Tool(command, environment={"WEBCHANGES_BROWSER_PATH": _CHROMIUM})


TOOLS: dict[str, Callable[[list[str], Path], Tool]] = {
    "browserwatch": browserwatch,
    "render-always": partial(browserwatch, passes=1, render="always"),
    "urlwatch": urlwatch,
    "webchanges": webchanges,
}


def _installed(requirement: str) -> Path:
    """Returns the folder of programs of an environment that has the package."""
    environment = Path(sys.prefix, "benchmark-" + re.split(r"\W", requirement)[0])
    if not (done := environment / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-q", requirement, "playwright", "psutil"], check=True)
        done.touch()
    return environment / "bin"


def _machine_cpu_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.system


def _run(tool: Tool, folder: Path) -> Pass:
    began, cpu, peak = time.perf_counter(), _machine_cpu_seconds(), 0.0
    with (folder / "output").open("w") as output:
        process = psutil.Popen(tool.command, cwd=folder, env=os.environ | tool.environment, stdout=output)
        while process.poll() is None:
            with suppress(psutil.TimeoutExpired):
                process.wait(1)
            peak = max(peak, tree_megabytes(process))
    assert process.returncode == 0, f"{tool.command[0]} failed"
    return Pass(time.perf_counter() - began, _machine_cpu_seconds() - cpu, peak, (folder / "output").read_text())


def measure(name: str, pages: int) -> None:
    with serving("shops.py") as port, TemporaryDirectory() as temporary:
        folder, passes = Path(temporary), []
        tool = TOOLS[name]([shops.url_of(n, port) for n in range(pages)], folder)
        first = _run(tool, folder)
        for round_ in range(2, tool.passes + 2):  # `serving` has advanced once
            get(f"http://127.0.0.1:{port}/advance")
            passes.append(_run(tool, folder))
            said = passes[-1].output.replace(",", "")
            missed = [
                n for n in range(pages) if shops.changes_in(n, round_) and str(shops.price_of(n, round_)) not in said
            ]
            assert not missed and '"failed"' not in said, f"{name} failed, or missed the changes of {missed}"
    checks = pages * len(passes)
    report(f"{name}: first pass", pages / first.seconds, "checks/s")
    report(f"{name}: later passes", checks / sum(one.seconds for one in passes), "checks/s")
    report(f"{name}: processor time, with the server's", sum(one.cpu_seconds for one in passes) / checks * 1e3, "ms")
    report(f"{name}: peak memory", max(one.peak_megabytes for one in passes), "MB")


if __name__ == "__main__":
    shops.install()
    for tool_name in sys.argv[2:] or TOOLS:
        measure(tool_name, int(sys.argv[1]) if sys.argv[1:] else 100)
