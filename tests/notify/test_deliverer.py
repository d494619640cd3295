import asyncio
import logging
import random
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, suppress

import pytest

from browserwatch.config.settings import Config, Settings
from browserwatch.notify import backlog, outbox
from browserwatch.notify import deliverer as deliverer_module
from browserwatch.notify.deliverer import Deliverer
from browserwatch.notify.outbox import ReceiverStatus
from browserwatch.storage.database import Database, DatabaseError
from tests.notify.samples import FAILING, START, change, notice
from tests.receivers import WAIT_SECONDS, Answer, HookServer, MailServer

HOUR = 3600
A_AND_B = {"email": {"to": ["a@example.com", "b@example.com"]}}


class Harness:
    """A database, a clock that the test moves, and deliverers that use both."""

    def __init__(self, database):
        self.database, self.now = database, START

    def deliverer(self, receivers, **settings):
        return Deliverer(self.database, targets(receivers, **settings), lambda: self.now)

    async def queue(self, *alerts, to=("team",), **changes):
        queued = notice(*alerts, at=self.now, **changes)
        await self.database.write(outbox.enqueue, queued, to, None)
        return queued.id

    async def status(self, name="team"):
        return (await self.database.read(outbox.receiver_statuses))[name]

    async def until(self, name="team", **expected):
        async with asyncio.timeout(WAIT_SECONDS):
            while any([getattr(await self.status(name), key) != value for key, value in expected.items()]):
                await asyncio.sleep(0.005)


def targets(receivers, **settings):
    return Config(Settings.model_validate({"receivers": receivers, **settings}), {}).targets()


def hook_at(server, **more):
    return {"webhook": {"url": server.url}, **more}


def ids(request):
    return [one["id"] for one in request.json["notices"]]


@asynccontextmanager
async def running(deliverer):
    task = asyncio.create_task(deliverer.run())
    try:
        yield deliverer
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


@pytest.fixture
async def harness(tmp_path):
    async with Database(tmp_path / "history.db") as database:
        yield Harness(database)


@pytest.fixture
def hook():
    with HookServer() as server:
        yield server


@pytest.fixture
def mail():
    with MailServer() as server:
        yield server


async def test_flush_sends_one_message_per_receiver_in_order_and_once(harness, hook, mail):
    queued = [await harness.queue(FAILING, to=("team", "buyers"), monitor=f"m{number}") for number in range(200)]
    receivers = {"team": hook_at(hook), "buyers": A_AND_B}
    await asyncio.gather(*(harness.deliverer(receivers, smtp=mail.settings).flush() for _ in range(2)))
    assert [ids(request) for request in hook.received] == [queued]
    assert [one.subject for one in mail.received] == ["200 monitors failing: Espresso"]
    assert await harness.status() == ReceiverStatus(sent=200)


async def test_a_failure_stays_queued_and_is_logged_without_secrets(harness, hook, caplog):
    hook.answer = lambda request: Answer(404, f"no {request.path}")
    await harness.queue()
    with caplog.at_level(logging.DEBUG, "browserwatch"):
        await harness.deliverer({"team": hook_at(hook)}).flush()
    status = await harness.status()
    assert (status.pending, status.errors, status.permanent) == (1, 1, True)
    assert "404" in status.last_error
    assert status.last_error in caplog.text
    assert hook.token not in caplog.text


async def test_retry_after_holds_across_a_restart(harness, hook):
    hook.script.append(Answer(429, "slow down", {"Retry-After": "120"}))
    await harness.queue()
    for seconds, requests in ((0, 1), (119, 1), (120, 2)):
        harness.now = START + seconds
        await harness.deliverer({"team": hook_at(hook)}).flush()
        assert len(hook.received) == requests
    assert await harness.status() == ReceiverStatus(sent=1, errors=1)


async def test_a_retry_takes_later_notices_along_in_order(harness, hook):
    hook.script.append(Answer(500))
    first = await harness.queue()
    async with running(harness.deliverer({"team": hook_at(hook)})) as deliverer:
        await harness.until(errors=1)
        second = await harness.queue()
        harness.now += 1
        deliverer.wake()
        await harness.until(pending=0)
    assert [ids(request) for request in hook.received] == [[first], [first, second]]


async def test_a_receiver_that_hangs_delays_no_other(harness, hook):
    answer = threading.Event()
    with HookServer(Answer(after=answer)) as stuck:
        async with running(harness.deliverer({"stuck": hook_at(stuck), "team": hook_at(hook)})) as deliverer:
            for sent in (1, 2):
                await harness.queue(to=("stuck", "team"))
                deliverer.wake()
                await harness.until(sent=sent)
            assert (await harness.status("stuck")).pending == 2
            answer.set()


async def test_what_another_process_queued_is_found_without_a_wake(harness, hook, monkeypatch):
    monkeypatch.setattr(deliverer_module, "_POLL_SECONDS", 0.01)
    await harness.queue()
    async with running(harness.deliverer({"team": hook_at(hook)})):
        await harness.until(sent=1)
        await harness.queue()
        await harness.until(sent=2)
    assert len(hook.received) == 2


async def test_a_stop_waits_for_the_message_under_way(harness, hook):
    answer = threading.Event()
    hook.script.append(Answer(after=answer))
    await harness.queue()
    async with running(harness.deliverer({"team": hook_at(hook)})):
        await asyncio.to_thread(hook.wait_for, 1)
        asyncio.get_running_loop().call_soon(answer.set)
    assert await harness.status() == ReceiverStatus(sent=1)


async def test_a_change_is_not_held_back_with_an_outage(harness, hook):
    async with running(harness.deliverer({"team": hook_at(hook)})) as deliverer:
        for sent in range(1, 5):
            await harness.queue(FAILING)
            deliverer.wake()
            await harness.until(sent=sent)
        held = []
        for _ in range(20):
            harness.now += 5
            held.append(await harness.queue(FAILING))
            deliverer.wake()
        held.append(await harness.queue())
        deliverer.wake()
        await harness.until(pending=0)
    assert [ids(request) for request in hook.received[4:]] == [held]


async def test_a_full_disk_neither_stops_delivery_nor_repeats_an_alert(harness, hook, monkeypatch):
    monkeypatch.setattr(deliverer_module, "_PAUSE_AFTER_ERROR_SECONDS", 0)
    await harness.queue()
    write, works = harness.database.write, iter([False, True, False, False])

    async def unreliable(*arguments):
        if not next(works, True):
            raise DatabaseError("The disk is full.")
        return await write(*arguments)

    monkeypatch.setattr(harness.database, "write", unreliable)
    async with running(harness.deliverer({"team": hook_at(hook)})):
        await harness.until(sent=1)
    assert len(hook.received) == 1


async def test_a_corrected_receiver_is_tried_at_once(harness, hook):
    await harness.queue()
    with HookServer(Answer(410, "gone", {"Retry-After": "600"})) as revoked:
        async with running(harness.deliverer({"team": hook_at(revoked)})) as deliverer:
            await harness.until(permanent=True)
            deliverer.reconfigure(targets({"team": hook_at(hook)}))
            await harness.until(sent=1, last_error=None)
    assert len(revoked.received) == len(hook.received) == 1


async def test_a_renamed_receiver_keeps_its_notices(harness, hook):
    hook.script.append(Answer(503))
    await harness.queue()
    await harness.deliverer({"team": hook_at(hook)}).flush()
    await harness.deliverer({"crew": hook_at(hook)}).flush()
    assert await harness.status("crew") == ReceiverStatus(sent=1)


async def test_a_removed_receivers_notices_go_to_nobody_else(harness, hook, caplog):
    await harness.queue()
    await harness.deliverer({"other": hook_at(hook)}).flush()
    assert ((await harness.status()).pending, hook.received) == (1, [])
    assert "team is no longer a receiver" in caplog.text


@pytest.mark.parametrize(("digest", "wait"), [("6h", 6 * HOUR), ("0 8 * * *", 5 * HOUR)])
async def test_a_digest_goes_once_when_due_across_restarts(harness, hook, digest, wait):
    async def restart_at(seconds):
        harness.now = START + seconds
        await harness.deliverer({"team": hook_at(hook, digest=digest)}, timezone="America/New_York").flush()
        return [ids(request) for request in hook.received]

    first = await harness.queue()
    assert await restart_at(wait - 1) == []
    second = await harness.queue()
    assert await restart_at(wait) == [[first, second]]
    assert await restart_at(wait + 48 * HOUR) == [[first, second]]


async def test_nothing_waits_for_a_time_that_a_wrong_clock_stored(harness, hook):
    harness.now += 9000 * HOUR
    deliverer = harness.deliverer({"team": hook_at(hook, digest="1d")})
    aside, in_line = await harness.queue(), await harness.queue()
    await deliverer.flush()
    await harness.database.write(outbox.set_aside, [1], harness.now + HOUR)
    assert hook.received == []
    harness.now = START
    await deliverer.flush()
    assert sorted(one for request in hook.received for one in ids(request)) == sorted([aside, in_line])


async def test_a_rejected_notice_goes_in_brief(harness, mail):
    mail.script.append("554 Looks like spam")
    await harness.queue(change("", "cheap pills"))
    await harness.deliverer({"team": A_AND_B}, smtp=mail.settings).flush()
    assert [one.subject for one in mail.received] == ["Espresso: text changed"]
    assert await harness.status() == ReceiverStatus(sent=1)


async def test_a_notice_that_is_never_accepted_is_kept_and_blocks_nothing(harness, hook):
    hook.answer = lambda request: Answer(400, "no") if b"poison" in request.body else Answer()
    for monitor in ("a", "b", "poison", "c", "d"):
        await harness.queue(monitor=monitor)
    deliverer = harness.deliverer({"team": hook_at(hook)})
    await deliverer.flush()
    assert await harness.status() == ReceiverStatus(1, 4, 1, "The server answered 400 no.", True)
    hook.answer = lambda request: Answer()
    harness.now += HOUR
    await deliverer.flush()
    assert await harness.status() == ReceiverStatus(sent=5, errors=1)


async def test_a_refused_recipient_catches_up_later_and_the_other_gets_no_repeat(harness, mail):
    mail.refuse["b@example.com"] = "550 No such user"
    deliverer = harness.deliverer({"team": A_AND_B}, smtp=mail.settings)
    for _ in range(2):
        await harness.queue()
        await deliverer.flush()
        harness.now += HOUR
        await deliverer.flush()
    status = await harness.status()
    assert (status.pending, status.permanent) == (2, True)
    assert "b@example.com (550 No such user)" in status.last_error
    mail.refuse.clear()
    harness.now += HOUR
    await deliverer.flush()
    assert [one.recipients for one in mail.received] == [["a@example.com"], ["a@example.com"], ["b@example.com"]]
    assert mail.received[-1].subject == "Espresso: price 429 → 389 (−9.3%) · 2 alerts"


async def test_removing_a_refused_recipient_clears_what_waited_for_it(harness, mail, caplog):
    mail.refuse["b@example.com"] = "550 No such user"
    await harness.queue()
    await harness.deliverer({"team": A_AND_B}, smtp=mail.settings).flush()
    await harness.deliverer({"team": {"email": {"to": "a@example.com"}}}, smtp=mail.settings).flush()
    assert (await harness.status(), len(mail.received)) == (ReceiverStatus(errors=1), 1)
    assert "Dropped 1 alert for b@example.com" in caplog.text


@pytest.mark.parametrize("edits", [["ac"], ["abc", "ac"], ["ad", "ac"]])
async def test_a_corrected_address_gets_what_waited_and_the_other_gets_no_repeat(harness, mail, edits):
    mail.refuse = dict.fromkeys(("b@example.com", "d@example.com"), "550 No such user")
    await harness.queue()
    for names in ("ab", *edits):
        receiver = {"email": {"to": [f"{name}@example.com" for name in names]}}
        await harness.deliverer({"team": receiver}, smtp=mail.settings).flush()
    assert [one.recipients for one in mail.received] == [["a@example.com"], ["c@example.com"]]
    assert (await harness.status()).pending == 0


async def test_a_receiver_that_changes_its_kind_gets_what_was_partly_sent(harness, mail, hook):
    mail.refuse["b@example.com"] = "550 No such user"
    queued = await harness.queue()
    await harness.deliverer({"team": A_AND_B}, smtp=mail.settings).flush()
    await harness.deliverer({"team": hook_at(hook)}).flush()
    assert [ids(request) for request in hook.received] == [[queued]]


def failing_on_emoji(hook, status=500, is_down=lambda: False):
    """Makes the server fail for any message with an emoji. Returns the list of notice ids that it has accepted."""
    accepted = []

    def answer(request):
        if is_down() or "😀" in request.body.decode():
            return Answer(status, "oops")
        accepted.extend(ids(request))
        return Answer()

    hook.answer = answer
    return accepted


async def run_checks(harness, hook, count):
    """Sends as that many runs of `check` would, each of which starts with nothing in memory."""
    for _ in range(count):
        await harness.deliverer({"team": hook_at(hook)}).flush()


@pytest.mark.parametrize(("status", "attempts"), [(500, 3), (502, 8)])
async def test_a_notice_that_keeps_causing_a_server_error_is_set_aside_once_a_later_one_passes(
    harness, hook, status, attempts
):
    accepted = failing_on_emoji(hook, status)
    before, bad, *after = [await harness.queue(change("", text)) for text in ("a", "😀", "b", "c")]
    await run_checks(harness, hook, attempts - 1)
    assert accepted == []
    await run_checks(harness, hook, 1)
    assert accepted == [before, *after]
    [waiting], _ = await harness.database.read(backlog.read, "team", 0, 9)
    assert (waiting.id, waiting.set_aside, (await harness.status()).permanent) == (bad, True, True)
    hook.answer = lambda request: Answer()
    harness.now += 300
    await run_checks(harness, hook, 1)
    assert hook.received[-1].json["notices"][0]["alerts"][0]["new"] == "😀"
    assert ((await harness.status()).pending, (await harness.status()).last_error) == (0, None)


@pytest.mark.parametrize("seed", range(6))
async def test_no_mix_of_bad_notices_blocks_a_good_one_and_none_is_lost(harness, hook, seed):
    accepted, choice, good = failing_on_emoji(hook), random.Random(seed).choice, []
    for _ in range(12):
        queued = await harness.queue(change("", text := choice(["a", "😀"])), monitor=choice("xyz"))
        good += [queued] * (text == "a")
        await run_checks(harness, hook, choice([0, 0, 1]))
    await run_checks(harness, hook, 15)
    assert sorted(accepted) == sorted(good)
    assert (await harness.status()).pending == 12 - len(good)


@pytest.mark.parametrize("status", [500, 503])
async def test_an_outage_sets_nothing_aside_and_keeps_the_order(harness, hook, status):
    is_down, queued = True, []
    accepted = failing_on_emoji(hook, status, lambda: is_down)
    for number in range(12):
        queued.append(await harness.queue(monitor=f"m{number % 3}"))
        await run_checks(harness, hook, 1)
    is_down = False
    await run_checks(harness, hook, 1)
    assert accepted == queued == ids(hook.received[-1])


async def test_set_aside_notices_that_keep_failing_do_not_take_every_turn(harness, hook):
    accepted = failing_on_emoji(hook)
    queued = [await harness.queue(change("", text)) for text in "😀😀😀😀a"]
    await harness.database.write(outbox.set_aside, [1, 2, 3, 4, 5], START)
    await harness.database.write(outbox.record_attempt, [1, 2, 3, 4, 5], "No.")
    await harness.database.write(outbox.record_attempt, [1, 2, 3, 4, 5], "No.")
    for _ in range(2):
        harness.now += 24 * HOUR
        await run_checks(harness, hook, 1)
    assert accepted == queued[-1:]


async def test_a_running_service_sets_a_bad_notice_aside(harness, hook):
    accepted = failing_on_emoji(hook)
    _, *good = [await harness.queue(change("", text)) for text in "😀ab"]
    async with running(harness.deliverer({"team": hook_at(hook)})) as deliverer:
        for errors in (1, 2):
            await harness.until(errors=errors)
            harness.now += errors
            deliverer.wake()
        await harness.until(sent=2)
    assert accepted == good


async def test_a_server_that_asks_for_a_wait_is_not_probed(harness, hook):
    hook.answer = lambda request: Answer(500, "busy", {"Retry-After": "1"})
    queued = [await harness.queue(), await harness.queue()]
    for _ in range(10):
        await run_checks(harness, hook, 1)
        harness.now += 1
    assert [ids(request) for request in hook.received] == [queued] * 10


async def test_a_retry_from_another_process_ends_the_back_off(harness, hook):
    hook.script.append(Answer(410, "gone", {"Retry-After": "600"}))
    await harness.queue()
    async with running(harness.deliverer({"team": hook_at(hook)})) as deliverer:
        await harness.until(errors=1)
        await backlog.retry(harness.database, "team", None)
        deliverer.wake()
        await harness.until(sent=1)
    assert len(hook.received) == 2


def test_with_nothing_to_send_no_heavy_library_is_loaded(tmp_path):
    script = """
import asyncio, pathlib, sys
from browserwatch.config.settings import Config, Settings
from browserwatch.storage.database import Database
from browserwatch.notify.deliverer import Deliverer

async def main():
    async with Database(pathlib.Path(sys.argv[1])) as database:
        settings = Settings(receivers={"team": {"slack": {"webhook_url": "http://127.0.0.1/"}}})
        await Deliverer(database, Config(settings, {}).targets()).flush()

asyncio.run(main())
print(sorted({"aiohttp", "slack_sdk", "jinja2", "aiosmtplib", "rapidfuzz"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "history.db"], text=True) == "[]\n"
