"""Finding, starting, replacing and stopping Chromium."""

import asyncio

import psutil
import pytest

from browserwatch.core.monitor import Monitor
from browserwatch.core.readings import Plan
from browserwatch.core.settings import BrowserSettings
from browserwatch.reading import chromium, pool
from browserwatch.reading.machine import page_limits
from browserwatch.reading.reader import Reader
from tests.programs import eventually, free_address, get, running
from tests.site import Page


@pytest.fixture
def started():
    """The processes that this test has started and that still run."""
    since = set(psutil.Process().children(recursive=True))

    def processes(word=""):
        new = set(psutil.Process().children(recursive=True)) - since
        return [one for one in new if one.status() != psutil.STATUS_ZOMBIE and word in " ".join(one.cmdline())]

    return processes


async def read(reader, site, path="/"):
    outcome = await reader.read([Monitor.model_validate({"name": "m", "url": site.url + path})], [Plan()])
    return outcome[0].failure or outcome[0].values["text"] if isinstance(outcome, list) else outcome


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "run-driver"])
async def test_a_check_outlives_a_killed_browser_or_driver(site, started, victim):
    site["/"] = [Page(delay=3600), "Fine"]
    async with Reader(BrowserSettings()) as reader:
        reading = asyncio.create_task(read(reader, site))
        await asyncio.to_thread(eventually, lambda: site.hits("/"))
        for process in started(victim):
            process.kill()
        assert (await reading, reader.browser_restarts) == ("Fine", 1)


async def test_the_browser_stops_when_idle_and_after_its_share(site, started, monkeypatch):
    site["/"] = "Fine"
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.01)
    async with Reader(BrowserSettings()) as reader:
        assert await read(reader, site) == "Fine"
        await asyncio.to_thread(eventually, lambda: not started())
        monkeypatch.setattr(pool, "IDLE_SECONDS", 3600)
        monkeypatch.setattr(pool, "PAGES_PER_GENERATION", 2)
        assert [await read(reader, site), await read(reader, site)] == ["Fine", "Fine"]
        await asyncio.to_thread(eventually, lambda: not started())
        assert reader.browser_restarts == 0


async def test_a_remote_chromium(site, tmp_path):
    site["/"], port = "<script>document.write('Drawn')</script>", free_address().split(":")[1]
    flags = (
        f"--remote-debugging-port={port}",
        f"--user-data-dir={tmp_path}",
        "--no-sandbox",
        "--disable-background-networking",
    )
    command = [chromium.find_executable(BrowserSettings()), "--headless", *flags]
    with running(command, tmp_path / "log") as wrapper:
        eventually(lambda: get(f"http://127.0.0.1:{port}/json/version"))
        try:
            async with Reader(BrowserSettings(endpoint=f"http://127.0.0.1:{port}")) as reader:
                assert await read(reader, site) == "Drawn"
        finally:
            for process in psutil.Process(wrapper.pid).children():
                process.terminate()


async def test_with_no_browser_and_no_download_it_says_what_to_run(site, tmp_path, monkeypatch):
    monkeypatch.setattr(chromium, "_ON_PATH", ())
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_DOWNLOAD_HOST", site.url)
    async with Reader(BrowserSettings()) as reader:
        failure = await read(reader, site)
    assert any(request.path.endswith(".zip") for request in site.requests)
    assert "-m playwright install --only-shell chromium" in failure.message


async def test_a_wrong_executable_is_named(site):
    async with Reader(BrowserSettings(executable="/nowhere/chromium")) as reader:
        assert "`browser.executable` is /nowhere/chromium" in (await read(reader, site)).message


async def test_the_sandbox_is_asked_for_and_given_up_only_if_refused(site, tmp_path, monkeypatch):
    real = chromium.find_executable(BrowserSettings())
    (shim := tmp_path / "chromium").write_text(
        f"""#!/bin/sh
        case "$*" in *--no-sandbox*) echo without >> {tmp_path}/tries; exec {real} "$@";; esac
        echo with >> {tmp_path}/tries; echo 'No usable sandbox!' >&2; exit 1"""
    )
    shim.chmod(0o755)
    monkeypatch.setattr(chromium.os, "geteuid", lambda: 1000)
    site["/"] = "Fine"
    async with Reader(BrowserSettings(executable=str(shim))) as reader:
        assert await read(reader, site) == "Fine"
    assert (tmp_path / "tries").read_text().split() == ["with", "without"]


@pytest.mark.parametrize(
    ("files", "limits"),
    [
        ({"cpu.max": "50000 100000", "memory.max": "2000000000"}, (2, 6)),
        ({"cpu.max": "max 100000", "memory.max": "1000000000"}, (2, 2)),
        (
            {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000", "memory/memory.limit_in_bytes": "1000"},
            (1, 1),
        ),
    ],
)
def test_a_containers_limits_set_the_number_of_pages(tmp_path, files, limits):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    assert page_limits(tmp_path) == limits
