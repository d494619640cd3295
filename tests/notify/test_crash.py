import asyncio
import json
import subprocess
import threading
from contextlib import contextmanager

from browserwatch.notify import outbox
from browserwatch.storage.database import Database
from tests.notify.samples import notice
from tests.programs import COMMAND, free_address
from tests.receivers import WAIT_SECONDS, Answer, HookServer, MailServer


@contextmanager
def service_until_killed(folder):
    with subprocess.Popen([COMMAND, "run", "--listen", free_address()], cwd=folder) as process:
        try:
            yield
        finally:
            process.kill()


async def until_sent(database, receiver):
    async with asyncio.timeout(WAIT_SECONDS):
        while not (await database.read(outbox.receiver_statuses))[receiver].sent:
            await asyncio.sleep(0.02)


async def test_slack_gets_the_alert_across_errors_and_a_kill_and_the_email_is_not_repeated(tmp_path):
    killed = threading.Event()
    script = Answer(500), Answer(500, after=killed), Answer(429, "rate_limited", {"Retry-After": "1"})
    with HookServer(*script) as slack, MailServer() as mail:
        receivers = {"team": {"slack": {"webhook_url": slack.url}}, "buyers": {"email": {"to": "a@example.com"}}}
        settings = {"receivers": receivers, "smtp": mail.settings, "monitors": {}}
        (tmp_path / "monitors.yaml").write_text(json.dumps(settings))
        async with Database(tmp_path / ".browserwatch" / "history.db") as database:
            await database.write(outbox.enqueue, notice(), receivers, None)
            with service_until_killed(tmp_path):
                await until_sent(database, "buyers")
                slack.wait_for(2)
            killed.set()
            with service_until_killed(tmp_path):
                await until_sent(database, "team")
    assert [request.json["text"].splitlines()[0] for request in slack.received] == [
        "Espresso: price 429 → 389 (−9.3%)"
    ] * 4
    assert len(mail.received) == 1
