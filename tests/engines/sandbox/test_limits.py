"""Content that takes long or much memory to work through fails only its own check."""

import asyncio
import json
import signal
import subprocess
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from browserwatch.engines.http.engine import HttpEngine
from browserwatch.engines.sandbox import processes, run
from browserwatch.model.errors import ReadError
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Plan
from browserwatch.model.text import normalise
from tests.pdfs import endless_pdf, pdf
from tests.programs import COMMAND, eventually, running
from tests.site import Page, text

pytestmark = pytest.mark.slow

# The regex takes a few hundredths of a second on each, far below the limit for one run.
SLOW_REGEX, ROWS = "(a|aa)+b", [f"{'a' * 22}c b{n}" for n in range(9000)]


@pytest.fixture(autouse=True)
def short_first_process(monkeypatch):
    monkeypatch.setattr(run, "SHORT_SECONDS", 0.5)


def children(parent=None):
    found = []
    for child in psutil.Process(parent).children():
        with suppress(psutil.Error):
            found += [child] * ("anyio.to_process" in child.cmdline())
    return found


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def monitor_of(site, path, **keys):
    return Monitor.model_validate({"name": path, "url": site.url + path, "engine": "http", **keys})


async def read(site, path, **keys):
    engine = HttpEngine()
    try:
        [reading] = await engine.read([monitor_of(site, path, **keys)], [Plan()], None)
    finally:
        await engine.close()
    return reading.failure or reading.values


async def test_small_pages_start_no_process(site):
    site["/json"] = Page('{"items": [{"id": 1, "price": "1.299,00 €"}]}', "application/json")
    site["/page"] = "<p>Größe und Farbe</p>\n" * 2000 + "Left: 5"
    before = children()
    price = {"json": "$..items[?@.id == 1].price", "type": "number"}
    assert await read(site, "/json", values={"v": price}, locale="de") == {"v": 1299}
    assert await read(site, "/page", values={"v": {"regex": r"Left: (\d)"}}) == {"v": "5"}
    assert set(children()) <= set(before)


async def test_a_large_document_is_read_whole(site):
    site["/"] = Page(json.dumps({"rows": list(range(200_000)), "n": 7}), "application/json")
    assert await read(site, "/", values={"v": {"json": "$.n"}}) == {"v": "7"}
    assert (await read(site, "/", values={"v": {"json": "$.m"}})).reason == "not_found"


async def test_endless_pdfs_hold_up_no_page_pdf_or_default_thread(site):
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    site["/endless"] = Page(endless_pdf(), "application/pdf")
    site["/pdf"], site["/text"] = Page(pdf("Fine"), "application/pdf"), text("Fine")
    endless = [asyncio.create_task(read(site, "/endless", name=f"m{n}", timeout=600)) for n in range(5)]
    while len(children()) < 2:
        await asyncio.sleep(0.05)
    assert await asyncio.to_thread(str, 1) == "1"
    assert [await read(site, path, timeout=2) for path in ("/text", "/pdf")] == [{"text": "Fine"}] * 2
    assert not any(task.done() for task in endless)
    for task in endless:
        task.cancel()
    await asyncio.gather(*endless, return_exceptions=True)


async def test_one_owners_slow_work_leaves_room_for_anothers(site, monkeypatch):
    monkeypatch.setattr(run, "SHORT_SECONDS", 0.001)
    site["/endless"], site["/pdf"] = (Page(one, "application/pdf") for one in (endless_pdf(), pdf("Fine", 1, 5000)))
    endless = [asyncio.create_task(read(site, "/endless", name=f"m{n}", timeout=600)) for n in range(5)]
    while sum(tier is run.Tier.LONG_PROCESS for tier, _ in run._needed.values()) < 5:
        await asyncio.sleep(0.05)
    assert await read(site, "/pdf", owner="shopper") == {"text": "Fine"}
    for task in endless:
        task.cancel()
    await asyncio.gather(*endless, return_exceptions=True)


@pytest.mark.parametrize(
    ("body", "path"),
    [
        (endless_pdf, None),
        (lambda: json.dumps([0] * 3000), "$[?count($[?count($[*]) > 0]) < 0]"),
        (lambda: json.dumps(ROWS), f"$[?search(@, '{SLOW_REGEX}')]"),
        (lambda: "[" * 700 + "0," * 200_000 + "0" + "]" * 700, "$[0]"),
    ],
    ids=["pdf", "nested filters", "regex on each row", "deep json"],
)
async def test_work_is_stopped_at_the_monitors_timeout(site, body, path):
    site["/"] = Page(body(), "application/json" if path else "application/pdf")
    failure = await read(site, "/", timeout=1, values={"v": {"json": path}})
    assert (failure.reason, "1 s of processor time" in failure.message) == ("timeout", True)


def test_a_condition_on_many_rows_is_stopped_too(watcher):
    watcher.site["/"] = "".join(f"<p><b>{n}</b><i>{row}</i></p>" for n, row in enumerate(ROWS[:1500]))
    spec = {"rows": "p", "key": "b", "select": "i", "alert": {"matches": SLOW_REGEX}}
    assert "5 s of processor time" in watcher.check(values={"v": spec}, timeout=5).state.failure.message


async def test_work_is_stopped_at_the_memory_limit(site, monkeypatch):
    monkeypatch.setattr(run, "SHORT_BYTES", 50e6)
    monkeypatch.setattr(processes, "max_bytes", lambda: 100e6)
    site["/"], site["/pdf"] = Page("[" + "[]," * 5_000_000 + "0]", "application/json"), Page(pdf("Fine"), "x/pdf")
    failure = await read(site, "/", values={"v": {"json": "$[0]"}})
    assert (failure.reason, "100 MB of memory" in failure.message) == ("too_large", True)
    assert await read(site, "/pdf") == {"text": "Fine"}


async def test_a_call_into_c_that_never_returns_is_killed(site):
    with pytest.raises(ReadError, match="processor time"):
        await run.run_limited(monitor_of(site, "/", timeout=1), sum, range(10**15), size=10**9)


def test_a_long_run_of_combining_marks_is_broken_up():
    normal = normalise("a" + "\u0301" * 3000 + "\u0316" * 3000)
    assert max(map(len, normal.split("\u034f"))) <= 31
    assert (normalise(normal), normalise("e\u0316\u0301")) == (normal, unicodedata.normalize("NFC", "e\u0316\u0301"))


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_the_child_ends_with_the_command(site, project, stop):
    site["/"] = Page(endless_pdf(), "application/pdf")
    project.write({"m": {"url": site.url, "engine": "http", "timeout": 600}})
    with running([COMMAND, "check"], project.folder / "log", cwd=project.folder, stdin=subprocess.DEVNULL) as command:
        [child] = eventually(lambda: [one for one in children(command.pid) if one.cpu_times().user > 2])
        command.send_signal(stop)
        command.wait(30)
        eventually(lambda: has_ended(child), 30)
    assert "Traceback" not in project.log


def test_the_child_imports_nothing_from_the_current_folder(site, project):
    site["/"] = Page(pdf("Fine"), "application/pdf")
    project.write({"m": {"url": site.url, "engine": "http"}})
    (project.folder / "pickle.py").write_text("raise SystemExit")
    assert project.json("check")[0]["values"] == {"text": "Fine"}
