"""Storing checks, and looking back at them."""

import hashlib
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from browserwatch.core.alerts import Notice
from browserwatch.core.decide import decide
from browserwatch.core.errors import Failure
from browserwatch.core.monitor import Monitor
from browserwatch.core.readings import Pace, Reading
from browserwatch.core.state import Record
from browserwatch.history import checks, entries, outbox, pictures
from browserwatch.history.database import Database, DatabaseError

DOWN = Failure("network", "Down.")


@pytest.fixture
async def database(tmp_path):
    async with Database(tmp_path / "data" / "history.db") as opened:
        yield opened


async def record(database, outcome, now, picture=None, name="m", select="p"):
    keys = {"name": name, "url": "http://a.example/", "confirm": False, "values": {"v": select}}
    [known] = await database.read(checks.load_known, [name])
    failure, values = (outcome, {}) if isinstance(outcome, Failure) else (None, {"v": outcome})
    reading = Reading(Pace.PATIENT, "http://a.example/end", 1, values, failure, picture=picture)
    verdict = decide(Monitor.model_validate(keys), known, [reading], now)
    return Record(
        name,
        known.state,
        verdict,
        Notice("id", now, name, name, "", verdict.alerts) if verdict.alerts else None,
        ("team",),
    )


async def store(database, *outcomes, start=1, **options):
    for now, outcome in enumerate(outcomes, start):
        await database.write(checks.store, [await record(database, outcome, now, **options)])


async def timeline(database):
    return [
        (one.status, one.values.get("v"), one.first_seen, one.last_seen)
        for one in await database.read(entries.page, "m")
    ]


async def test_each_distinct_reading_is_kept_with_its_times(database):
    await store(database, "a", "a", DOWN, DOWN, "a", "b", "a", "a")
    await store(database, "c", start=9, select="main")
    assert await timeline(database) == [
        ("first", "a", 1, 5),
        ("failed", None, 3, 4),
        ("changed", "b", 6, 6),
        ("changed", "a", 7, 8),
        ("edited", "c", 9, 9),
    ]
    first = (await database.read(entries.page, "m"))[0]
    assert (first.url, first.sha512) == ("http://a.example/end", hashlib.sha512(b'{"v":"a"}').hexdigest())


@pytest.mark.parametrize("value", [True, 3, 3.5, 10**30, None, "nul\0 😀", ["b", "a"], {"k": None, "j": 1.0}])
async def test_a_baseline_comes_back_as_it_went_in(database, value):
    await store(database, value)
    [known] = await database.read(checks.load_known, ["m"])
    assert repr(known.baseline["v"]) == repr(value)


async def test_a_reading_and_its_alert_are_stored_together_or_not_at_all(database):
    await store(database, "a")
    change = await record(database, "b", 2)
    with pytest.raises(DatabaseError):
        await database.write(checks.store, [replace(change, receivers=("team", None))])
    assert (await timeline(database), await database.read(outbox.receiver_statuses)) == ([("first", "a", 1, 1)], {})
    await database.write(checks.store, [change])
    assert (await database.read(outbox.receiver_statuses))["team"].pending == 1


@pytest.mark.parametrize("outcome", ["long " * 5000, DOWN], ids=["unchanged", "failing"])
async def test_repeats_do_not_grow_the_file(database, outcome):
    def pages(db):
        return db.execute_sql("PRAGMA page_count").fetchone()[0]

    await store(database, *[outcome] * 5)
    before = await database.read(pages)
    await store(database, *[outcome] * 200, start=6)
    assert await database.read(pages) == before


async def test_only_the_latest_failure_keeps_its_picture(database):
    for now, outcome in enumerate(["a", DOWN, "b", DOWN, DOWN], 1):
        await store(database, outcome, start=now, picture=b"picture %d" % now)
    kept = [await database.read(pictures.picture, "m", one.id) for one in await database.read(entries.page, "m")]
    assert kept == [b"picture 1", None, b"picture 3", b"picture 5"]


async def test_the_oldest_pictures_make_room(database):
    for entry_id in range(1, 6):
        await database.write(pictures.keep, "m", entry_id, b"1234", most_bytes=10)
    assert [n for n in range(1, 6) if await database.read(pictures.picture, "m", n)] == [4, 5]


async def test_pruning_spares_baselines_and_what_was_seen_lately(database):
    await store(database, "old", name="idle")
    await store(database, "a", "b", "c", "c", "c", "d")
    after = 0
    while after is not None:
        after = await database.write(entries.prune, 5, after, step=2)
    assert [value for _, value, *_ in await timeline(database)] == ["c", "d"]
    assert (await database.read(checks.load_known, ["idle"]))[0].baseline == {"v": "old"}


async def test_only_the_owner_can_read_it(database):
    await store(database, "a")
    folder = database.path.parent
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


async def test_a_lock_holds_against_another_process_until_it_is_released(database):
    probe = "import sys; from browserwatch.history.sqlite import FileLocks; print(FileLocks(sys.argv[1]).try_take('m'))"

    def other_can_take_it():
        return subprocess.check_output([sys.executable, "-c", probe, database.path], text=True) == "True\n"

    async with database.lock("m"):
        assert not other_can_take_it()
    assert other_can_take_it()


async def test_a_damaged_file_is_reported_and_left_alone(tmp_path):
    (path := tmp_path / "history.db").write_bytes(b"not a database" * 100)
    with pytest.raises(DatabaseError, match="left as it is"):
        await Database(path).__aenter__()
    assert path.read_bytes() == b"not a database" * 100


async def test_a_newer_format_is_refused(database):
    with closing(sqlite3.connect(database.path)) as raw, raw:
        raw.execute("INSERT INTO schema_migration (name, applied) VALUES ('9999_future', '2099-01-01')")
    with pytest.raises(DatabaseError, match="newer browserwatch"):
        await Database(database.path).__aenter__()
