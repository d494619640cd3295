from dataclasses import replace

from browserwatch.notify import outbox
from browserwatch.notify.outbox import KEEP_ORPHANED_SECONDS, QueueSummary, ReceiverStatus
from browserwatch.storage import pictures
from browserwatch.storage.database import Database
from tests.notify.samples import FAILING, START, change, notice


async def queued(database, *notices, to="team", entry_id=None):
    for one in notices:
        await database.write(outbox.enqueue, one, [to], entry_id)
    return await database.read(outbox.next_in_line, to)


async def test_notices_come_back_whole_and_in_order(database):
    notices = [notice(change(True, 1.5)), notice(change(["a"], {"a": None, "b": "7"})), notice(FAILING)]
    assert repr([one.notice for one in await queued(database, *notices)]) == repr(notices)


async def test_a_batch_is_bounded_in_size_but_never_empty(database, monkeypatch):
    monkeypatch.setattr(outbox, "_MAX_BYTES_PER_BATCH", 1)
    assert len(await queued(database, notice(), notice())) == 1


async def test_counters_survive_a_restart_and_success_clears_the_error(location):
    async with Database(location) as database:
        first, _ = await queued(database, notice(), notice())
        await database.write(outbox.mark_failed, "team", "Revoked.", True)
    async with Database(location) as database:
        assert await database.read(outbox.receiver_statuses) == {"team": ReceiverStatus(2, 0, 1, "Revoked.", True)}
        await database.write(outbox.mark_sent, "team", [first.id])
        assert await database.read(outbox.receiver_statuses) == {"team": ReceiverStatus(1, 1, 1, None, False)}


async def test_what_is_set_aside_leaves_the_line_until_it_is_due(database):
    first, second = await queued(database, notice(), notice(FAILING, at=START + 1))
    await database.write(outbox.set_aside, [first.id], START + 60)
    await database.write(outbox.mark_partly_sent, [first.id], ["b@example.com"], ["a@example.com"])
    assert await database.read(outbox.queues) == {"team": QueueSummary(START + 1, False, START + 60, 0)}
    assert await database.read(outbox.next_in_line, "team") == [second]
    assert await database.read(outbox.next_set_aside, "team", START + 59) == []
    [due] = await database.read(outbox.next_set_aside, "team", START + 60)
    assert due.still_needed_by(("a@example.com", "b@example.com")) == ("b@example.com",)


async def test_a_picture_may_be_absent(database):
    await database.write(pictures.save, "espresso", 1, b"a jpeg")
    await queued(database, notice(), entry_id=1)
    batch = await queued(database, notice(), entry_id=2)
    assert await database.read(outbox.pictures_of, batch) == {batch[0].notice.id: b"a jpeg"}


async def test_a_removed_receivers_notices_wait_a_week_from_its_removal(database):
    await queued(database, notice(at=0))
    assert (await database.write(outbox.reconcile, {}, START)).orphaned == {"team": 1}
    assert (await database.write(outbox.reconcile, {}, START + KEEP_ORPHANED_SECONDS)).dropped == {}
    assert (await database.write(outbox.reconcile, {}, START + KEEP_ORPHANED_SECONDS + 1)).dropped == {"team": 1}
    assert await database.read(outbox.queues) == {}


async def test_a_row_that_does_not_say_who_has_it_is_repeated_rather_than_lost(database):
    [row] = await queued(database, notice())
    row = replace(row, refused=("b@example.com",))
    assert row.still_needed_by(("a@example.com", "b@example.com")) == ("b@example.com",)
    assert row.still_needed_by(("a@example.com", "c@example.com")) is None
