"""How many messages a burst, a noisy value and an outage make, and that they drown nothing."""

import json
import re
from datetime import datetime

import pytest

from browserwatch.model.alerts import Alert
from browserwatch.model.conditions import Condition
from browserwatch.notify import backlog
from browserwatch.notify.sender import Sender
from browserwatch.storage.database import Database
from browserwatch.storage.tables import OutboxRow
from tests.notify.samples import FAILING, START, change
from tests.notify.test_deliverer import HOUR, Harness, ids, targets
from tests.receivers import Answer, HookServer, MailServer

BELOW = Alert("change", "price", (Condition("below", "400"),), 429.0, 389.0)


class Replay(Harness):
    """Sends to Slack, a mailbox and a webhook whenever the clock moves, within the rate limits, as `run` does."""

    def __init__(self, database, slack, mail, hook):
        super().__init__(database)
        self.slack, self.mail, self.hook = slack, mail, hook
        self.restart()

    def restart(self, timezone="UTC", **shared):
        receivers = {
            "slack": {"slack": {"webhook_url": self.slack.url}} | shared,
            "mail": {"email": {"to": "a@example.com"}} | shared,
            "hook": {"webhook": {"url": self.hook.url}} | shared,
        }
        server = {"public_url": "https://watch.example.com/"}
        configured = targets(receivers, smtp=self.mail.settings, timezone=timezone, server=server)
        self.senders = [Sender(name, one, self.database, lambda: self.now) for name, one in configured.items()]

    async def alert(self, *alerts, **changes):
        return await self.queue(*alerts, to=("slack", "mail", "hook"), **changes)

    async def wait(self, seconds=0):
        self.now += seconds
        for sender in self.senders:
            while await sender.send_next() not in (None, "failed"):
                pass

    @property
    def counts(self):
        return len(self.slack.received), len(self.mail.received)

    @property
    def texts(self):
        return [one.json["text"] for one in self.slack.received], [one.text for one in self.mail.received]

    @property
    def posted_ids(self):
        return [one for request in self.hook.received for one in ids(request)]


@pytest.fixture
async def replay(tmp_path):
    async with Database(tmp_path / "history.db") as database:
        with HookServer() as slack, MailServer() as mail, HookServer() as hook:
            yield Replay(database, slack, mail, hook)


async def test_200_monitors_that_change_within_a_minute_make_a_few_messages_that_name_them_all(replay):
    queued = []
    for number in range(200):
        queued.append(await replay.alert(monitor=f"m{number}", title=f"Shop {number}"))
        await replay.wait()
        assert number or replay.counts == (1, 1)
        replay.now += 0.3
    for _ in range(20):
        await replay.wait(5)
    assert replay.counts == (5, 5)
    for texts in replay.texts:
        named = re.findall(r"Shop (\d+)(?:>?: price| \()", "\n".join(texts))
        assert sorted(map(int, named)) == list(range(200))
    assert replay.posted_ids == queued


async def test_a_value_that_changes_on_every_check_is_summarised_with_advice(replay):
    queued = []
    for check in range(60):
        alert = change(f"{check} viewers", f"{check + 1} viewers", "change")
        queued.append(await replay.alert(alert, alert_counts={"text": min(check + 1, 10)}))
        await replay.wait(1)
    assert replay.counts == (4, 4)
    await replay.wait(HOUR - 60)
    assert replay.counts == (4, 4)
    await replay.wait(60)
    assert replay.counts == (5, 5)
    for texts in replay.texts:
        assert re.search(r"“31 viewers” → “60 viewers” · 29 alerts.*10 of the last 10.*exclude", texts[-1], re.DOTALL)
    assert replay.posted_ids == queued


@pytest.mark.parametrize("cause", ["outage", "digest"])
async def test_noisy_monitors_do_not_push_a_price_drop_out_of_the_message(replay, cause):
    replay.restart(**({"digest": "1h"} if cause == "digest" else {}))
    replay.slack.answer = lambda request: Answer(503, "down", {"Retry-After": "3000"})
    for check in range(20):
        for number in range(6):
            alert = change(f"Menu\nvisitor {check}", f"Menu\nvisitor {check + 1}", "change")
            await replay.alert(alert, monitor=f"noisy{number}", title=f"Noisy {number}")
        if check == 15:
            await replay.alert()
        await replay.wait(60)
    replay.slack.answer = lambda request: Answer()
    replay.slack.received.clear()
    await replay.wait(HOUR)
    [request] = replay.slack.received
    for text in (request.json["text"], json.dumps(request.json["blocks"], ensure_ascii=False)):
        assert "price 429 → 389" in text
        assert text.count("“visitor 0” → “visitor 20” · 20 alerts") == 6


async def test_a_condition_that_became_true_goes_at_once_and_leads(replay):
    for number in range(10):
        await replay.alert(monitor=f"m{number}", title="Other")
        await replay.wait(1)
    assert replay.counts == (3, 3)
    await replay.alert(BELOW, alert_counts={"price": 10})
    await replay.wait()
    assert replay.mail.received[3].subject == "Espresso: price 429 → 389 (−9.3%), below 400; also 7 monitors changed"


async def test_a_failure_does_not_wait_for_a_noisy_monitors_summary(replay):
    await replay.alert(alert_counts={"price": 10})
    await replay.wait()
    assert (replay.counts, len(replay.hook.received)) == ((0, 0), 1)
    await replay.alert(FAILING, monitor="other")
    await replay.wait()
    assert replay.counts == (1, 1)


async def test_what_a_digest_has_no_room_for_follows_at_once_even_after_a_restart(replay):
    for number in range(300):
        await replay.alert(monitor=f"m{number}")
        replay.now += 10
    replay.restart(digest="1h")
    replay.now = START + HOUR
    await replay.senders[0].send_next()
    assert "The next message has" in replay.texts[0][0]
    replay.restart(digest="1h")
    await replay.wait()
    assert (await replay.status("slack")).pending == 0


@pytest.mark.parametrize(
    ("quiet", "raised", "sent"),
    [
        ("22:00-07:00", "2027-01-15T23:00+01:00", "2027-01-16T07:00+01:00"),
        ("22:00-07:00", "2027-03-27T22:00+01:00", "2027-03-28T07:00+02:00"),
        ("22:00-07:00", "2027-10-30T23:00+02:00", "2027-10-31T07:00+01:00"),
        ("22:00 – 2:30", "2027-03-27T23:00+01:00", "2027-03-28T03:00+02:00"),
        ("9-17", "2027-01-15T12:00+01:00", "2027-01-15T17:00+01:00"),
    ],
)
async def test_alerts_wait_for_the_end_of_quiet_hours_across_restarts(replay, quiet, raised, sent):
    replay.now, end = (datetime.fromisoformat(one).timestamp() for one in (raised, sent))
    await replay.alert(BELOW)
    await replay.alert(FAILING, monitor="other")
    for now, count in ((replay.now, 0), (end - 1, 0), (end, 1)):
        replay.now = now
        replay.restart("Europe/Berlin", quiet=quiet)
        await replay.wait()
        assert (replay.counts, len(replay.hook.received)) == ((count, count), count)


@pytest.mark.parametrize("stored", ["{", "[]", '{"format": 2, "id": 1}', '{"format": 99}'])
async def test_a_damaged_notice_is_set_aside_and_can_be_dropped(replay, stored):
    await replay.alert()
    await replay.database.write(lambda db: OutboxRow.update(notice=stored).execute(db))
    good = await replay.alert()
    await replay.wait()
    await replay.wait(HOUR)
    assert (replay.counts, replay.posted_ids) == ((1, 1), [good])
    [waiting], _ = await replay.database.read(backlog.read, "hook", 0, 9)
    assert waiting.set_aside and "stored alert" in waiting.last_error
    assert await backlog.drop(replay.database, "hook", waiting.id) == 1


async def test_a_retry_sends_what_is_held_for_a_summary(replay):
    await replay.alert(alert_counts={"price": 10})
    await backlog.retry(replay.database, "slack", None)
    await replay.wait()
    assert replay.counts == (1, 0)
