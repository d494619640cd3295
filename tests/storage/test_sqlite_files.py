"""Commands on a history that can't be written."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from browserwatch.storage.database import Database
from tests.programs import COMMAND
from tests.storage.samples import store

FORMAT_1 = Path(__file__).with_name("stored") / "format_1"
# Root ignores file modes unless it gives up these capabilities.
OBEYING_MODES = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def run(project, *arguments, status=0):
    command = [*OBEYING_MODES, COMMAND, *arguments]
    done = subprocess.run(command, cwd=project.folder, env=project.env, capture_output=True, text=True)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done


@pytest.fixture
def data(project):
    project.write({"m": {"url": "http://127.0.0.1:9/", "engine": "http"}})
    (folder := project.folder / ".browserwatch").mkdir()
    yield folder
    folder.chmod(0o700)


def make_read_only(folder):
    for file in folder.iterdir():
        file.chmod(0o400)
    folder.chmod(0o500)


@pytest.mark.parametrize("left_over", [(), ("-wal",), ("-wal", "-shm")], ids=["closed", "log", "crashed"])
async def test_it_is_read_and_backed_up_with_what_is_in_its_log(project, data, left_over):
    async with Database(live := project.folder / "live" / "history.db") as database:
        await store(database, "a", "b")
        if left_over:
            for suffix in ("", *left_over):
                shutil.copy(f"{live}{suffix}", data)
    if not left_over:
        shutil.copy(live, data)
    make_read_only(data)
    history = run(project, "history", "--json").stdout
    assert [json.loads(line)["values"] for line in history.splitlines()] == [{"v": "a"}, {"v": "b"}]
    run(project, "backup", "copy.db")
    run(project, "restore", "copy.db", "--data", "restored")
    assert run(project, "history", "--json", "--data", "restored").stdout == history


def test_one_in_an_older_format_is_read_and_left_as_it_is(project, data):
    shutil.copy(FORMAT_1 / "monitors.yaml", project.file)
    shutil.copy(FORMAT_1 / "history.db", data)
    make_read_only(data)
    assert "shop" in run(project, "list").stdout
    assert "389" in run(project, "diff", "shop").stdout
    assert "may not write to" in run(project, "user", "reset", "shopper", status=2).stderr
    assert (data / "history.db").read_bytes() == (FORMAT_1 / "history.db").read_bytes()


def test_errors_name_the_permission_that_is_missing(project, data):
    shutil.copy(FORMAT_1 / "history.db", data)
    make_read_only(data)
    assert f"may not write to {data}" in run(project, "check", status=2).stderr
    data.chmod(0)
    for command in (["history"], ["backup", "copy.db"]):
        assert "may not read" in run(project, *command, status=2).stderr
