import asyncio
import json
import subprocess

from browserwatch.notify import outbox
from browserwatch.storage.database import Database
from tests.notify.samples import notice
from tests.programs import COMMAND
from tests.receivers import Answer, HookServer


def test_what_waits_is_listed_retried_and_dropped(tmp_path):
    def run(*arguments):
        return subprocess.run([COMMAND, "outbox", *arguments], cwd=tmp_path, capture_output=True, text=True)

    async def queue():
        async with Database(tmp_path / ".browserwatch" / "history.db") as database:
            for one in (first, second):
                await database.write(outbox.enqueue, one, ["team", "removed"], None)

    first, second = notice(), notice()
    asyncio.run(queue())
    with HookServer(Answer(500, "oops")) as hook:
        settings = {"receivers": {"team": {"webhook": {"url": hook.url}}}, "monitors": {}}
        (tmp_path / "monitors.yaml").write_text(json.dumps(settings))
        assert run("retry", "team").returncode == 1
        assert "429 → 389 (−9.3%) [1 failed attempt: The server answered 500 oops.]" in run("list", "team").stdout
        assert "or --all" in run("drop", "team").stderr
        assert run("drop", "team", first.id).stdout == "Dropped 1 alert for team.\n"
        assert run("retry", "team").stdout == "Sent 1 alert to team. Still waiting: 0.\n"
    assert [one["id"] for one in hook.received[-1].json["notices"]] == [second.id]
    assert [json.loads(line)["receiver"] for line in run("list", "--json").stdout.splitlines()] == ["removed"] * 2
    assert run("drop", "removed", "--all").stdout == "Dropped 2 alerts for removed.\n"
