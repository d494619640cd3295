"""Finding, starting, replacing and stopping Chromium."""

import asyncio
import os
import tempfile
from contextlib import contextmanager, suppress
from signal import SIGKILL, SIGSTOP

import psutil
import pytest

from browserwatch.engines.browser.pool import instance, launcher, pool, processes
from browserwatch.engines.browser.pool.capacity import memory_limits, page_limits
from browserwatch.engines.reader import Reader
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Plan
from tests.programs import eventually, free_address, get, running
from tests.site import NEVER, text


@pytest.fixture
def started():
    """The processes that this test has started and that still run."""
    since = set(psutil.Process().children(recursive=True))

    def matching(word=""):
        found = []
        for process in alive(set(psutil.Process().children(recursive=True)) - since):
            with suppress(psutil.NoSuchProcess):
                found += [process] * (word in " ".join(process.cmdline()))
        return found

    return matching


def alive(candidates):
    found = []
    for process in candidates:
        with suppress(psutil.NoSuchProcess):
            found += [process] * bool(process.is_running() and process.memory_info().rss)
    return found


async def read(reader, site, path="/"):
    outcome = await reader.read([Monitor.model_validate({"name": "m", "url": site.url + path})], [Plan()])
    return outcome[0].failure or outcome[0].values["text"] if isinstance(outcome, list) else outcome


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The temporary folder of the browsers that this test starts."""
    (folder := tmp_path / "t").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


BROWSER, DRIVER, NETWORK, RENDERER = "--no-startup-window", "run-driver", "NetworkService", "--type=renderer"


@pytest.mark.parametrize(
    ("target", "signal", "restarts"),
    [
        *((target, signal, 1) for target in (BROWSER, DRIVER, NETWORK) for signal in (SIGKILL, SIGSTOP)),
        ("--type=zygote", SIGSTOP, 1),
        (RENDERER, SIGKILL, 0),
        (RENDERER, SIGSTOP, 0),
    ],
)
async def test_a_check_outlives_a_killed_or_frozen_process(site, started, temporary, target, signal, restarts):
    site["/"] = "<script>fetch('/data').then(r => r.text(), () => 'Wrong').then(t => document.body.append(t))</script>"
    site["/data"] = [NEVER, text("Fine")]
    async with Reader(BrowserSettings()) as reader:
        reading = asyncio.create_task(read(reader, site))
        await asyncio.to_thread(eventually, lambda: site.hits("/data"))
        everyone = started()
        for process in started(target):
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal)
        assert (await reading, reader.browser_restarts) == ("Fine", restarts)
    assert (alive(everyone), started(), list(temporary.iterdir())) == ([], [], [])


async def test_a_browser_that_dies_while_idle_is_replaced(site, started):
    site["/"] = "Fine"
    async with Reader(BrowserSettings()) as reader:
        await read(reader, site)
        for process in started(BROWSER):
            process.kill()
        assert (await read(reader, site), reader.browser_restarts) == ("Fine", 1)


async def test_a_stop_ends_a_frozen_browser(site, started, temporary, monkeypatch):
    monkeypatch.setattr(instance, "_STOP_SECONDS", 0.2)
    site["/"] = "Fine"
    async with Reader(BrowserSettings()) as reader:
        await read(reader, site)
        for process in (everyone := started()):
            process.suspend()
    assert (alive(everyone), list(temporary.iterdir())) == ([], [])


async def test_a_start_clears_what_a_dead_owner_left_and_nothing_else(site, project, temporary):
    site["/"], site["/never"] = "Fine", NEVER
    project.write({"m": {"url": site.url + "/never"}})
    project.env["TMPDIR"] = str(temporary)
    with project.service() as service:
        eventually(lambda: site.hits("/never"))
        left, [folder] = psutil.Process(service.pid).children(recursive=True), temporary.iterdir()
        processes.remove_orphans()
        assert (alive(left), folder.exists()) == (left, True)
        service.send_signal(SIGSTOP)
        for process in left:
            process.suspend()
        service.kill()
    (bystander := temporary / "browserwatch.data").mkdir()
    async with Reader(BrowserSettings()) as reader:
        assert await read(reader, site) == "Fine"
    assert (alive(left), list(temporary.iterdir())) == ([], [bystander])


async def test_the_browser_stops_when_idle_and_after_its_page_limit(site, started, monkeypatch):
    site["/"] = "Fine"
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.01)
    async with Reader(BrowserSettings()) as reader:
        assert await read(reader, site) == "Fine"
        await asyncio.to_thread(eventually, lambda: not started())
        monkeypatch.setattr(pool, "IDLE_SECONDS", 3600)
        monkeypatch.setattr(pool, "PAGES_PER_INSTANCE", 2)
        assert [await read(reader, site), await read(reader, site)] == ["Fine", "Fine"]
        await asyncio.to_thread(eventually, lambda: not started())
        assert reader.browser_restarts == 0


@contextmanager
def remote_chromium(port, folder):
    flags = f"--remote-debugging-port={port}", f"--user-data-dir={folder}", "--disable-background-networking"
    command = [launcher.candidates(BrowserSettings())[0], "--headless", "--no-sandbox", *flags]
    with running(command, folder / "log", start_new_session=True) as wrapper:
        try:
            eventually(lambda: get(f"http://127.0.0.1:{port}/json/version"))
            yield wrapper.pid
        finally:
            os.killpg(wrapper.pid, SIGKILL)


async def test_a_remote_chromium_that_freezes_goes_and_comes_back(site, tmp_path, monkeypatch):
    monkeypatch.setattr(instance, "FROZEN_SECONDS", 2)
    site["/"], site["/slow"], port = "Fine", [NEVER, "Back"], free_address().split(":")[1]
    async with Reader(BrowserSettings(endpoint=f"http://127.0.0.1:{port}")) as reader:
        with remote_chromium(port, tmp_path) as group:
            assert await read(reader, site) == "Fine"
            reading = asyncio.create_task(read(reader, site, "/slow"))
            await asyncio.to_thread(eventually, lambda: site.hits("/slow"))
            os.killpg(group, SIGSTOP)
            await asyncio.to_thread(eventually, lambda: reader.browser_restarts)
        await asyncio.sleep(1)  # away for a while
        with remote_chromium(port, tmp_path):
            assert (await reading, reader.browser_restarts) == ("Back", 1)
            monkeypatch.setattr(launcher, "RECONNECT_SECONDS", 1)
        assert "`browser.endpoint` doesn't answer" in (await read(reader, site)).message


async def test_with_no_browser_and_no_download_it_says_what_to_run(site, tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "_ON_PATH", ())
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_DOWNLOAD_HOST", site.url)
    async with Reader(BrowserSettings()) as reader:
        failure = await read(reader, site)
    assert any(request.path.endswith(".zip") for request in site.requests)
    assert "-m playwright install --only-shell chromium" in failure.message


@pytest.fixture
def stub(tmp_path, monkeypatch):
    """A chromium-browser, first on PATH, that only says how to install the real one."""
    (file := tmp_path / "chromium-browser").write_text("#!/bin/sh\necho 'requires the chromium snap' >&2; exit 1")
    file.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    return file


async def test_a_stub_gives_way_to_the_next_browser(site, stub, monkeypatch):
    monkeypatch.setattr(launcher, "_ON_PATH", (stub.name, *launcher._ON_PATH))
    site["/"] = "Fine"
    async with Reader(BrowserSettings()) as reader:
        assert await read(reader, site) == "Fine"


async def test_a_stub_does_not_stop_the_download(site, stub, tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "_ON_PATH", (stub.name,))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "browsers"))
    monkeypatch.setenv("PLAYWRIGHT_DOWNLOAD_HOST", site.url)
    async with Reader(BrowserSettings()) as reader:
        failure = await read(reader, site)
    assert any(request.path.endswith(".zip") for request in site.requests)
    assert ("requires the chromium snap" in failure.message, "the download failed" in failure.message) == (True, True)


async def test_a_wrong_executable_is_named(site):
    async with Reader(BrowserSettings(executable="/nowhere/chromium")) as reader:
        assert "`browser.executable` is /nowhere/chromium" in (await read(reader, site)).message


async def test_the_sandbox_is_asked_for_and_given_up_only_if_refused(site, tmp_path, monkeypatch):
    real = launcher.candidates(BrowserSettings())[0]
    (shim := tmp_path / "chromium").write_text(
        f"""#!/bin/sh
        case "$*" in *--no-sandbox*) echo without >> {tmp_path}/tries; exec {real} "$@";; esac
        echo with >> {tmp_path}/tries; echo 'No usable sandbox!' >&2; exit 1"""
    )
    shim.chmod(0o755)
    monkeypatch.setattr(launcher.os, "geteuid", lambda: 1000)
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


def test_a_containers_memory_sets_what_pages_may_take(tmp_path):
    (tmp_path / "memory.max").write_text("2000000000\n")
    assert memory_limits(tmp_path) == (800e6, 1400e6)
