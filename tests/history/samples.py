"""Checks of one monitor, stored along the real path."""

from browserwatch.core.alerts import Notice
from browserwatch.core.decide import decide
from browserwatch.core.errors import Failure
from browserwatch.core.monitor import Monitor
from browserwatch.core.readings import Pace, Reading
from browserwatch.core.state import Record
from browserwatch.history import checks, entries

DOWN = Failure("network", "Down.")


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
