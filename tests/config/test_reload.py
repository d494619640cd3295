import asyncio
import logging

import pytest

from browserwatch.config import reload, truncation
from browserwatch.config.reload import ConfigFile

FIRST = "monitors:\n  a: {url: 'http://a.example/'}\n"
WHOLE = FIRST + "  b: {url: 'http://b.example/'}\n"


@pytest.fixture
def file(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "browserwatch")
    monkeypatch.setattr(reload, "_QUIET_SECONDS", 0.01)
    monkeypatch.setattr(truncation, "WAIT_SECONDS", 3600)
    (path := tmp_path / "monitors.yaml").write_text(WHOLE)
    return ConfigFile(path)


async def cut_short(file, caplog):
    """Returns the task that waits for the change, once it has noticed the cut."""
    file.path.write_text(FIRST)
    waiting = asyncio.create_task(file.wait_for_change())
    while "still being written" not in caplog.text:
        assert not waiting.done()
        await asyncio.sleep(0.01)
    return waiting


async def test_a_stalled_writer_is_waited_for(file, caplog):
    waiting = await cut_short(file, caplog)
    file.path.write_text(WHOLE.replace(" b:", " c:"))
    await waiting
    await file.reload()
    assert list(file.config.monitors) == ["a", "c"]


async def test_a_requested_reload_takes_a_short_file_at_once(file, caplog):
    waiting = await cut_short(file, caplog)
    file.request_reload()
    await waiting
    await file.reload()
    assert list(file.config.monitors) == ["a"]


async def test_a_file_that_stays_short_is_taken(file, caplog, monkeypatch):
    monkeypatch.setattr(truncation, "WAIT_SECONDS", 0.05)
    file.path.write_text(FIRST)
    await file.wait_for_change()
    await file.reload()
    assert list(file.config.monitors) == ["a"]
