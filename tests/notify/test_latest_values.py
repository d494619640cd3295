import json

from browserwatch.notify import latest_values
from browserwatch.storage.database import Database
from browserwatch.storage.tables import EntryRow, MonitorRow
from tests.notify.samples import notice


async def test_a_notice_gets_only_the_values_that_changed_after_it(tmp_path):
    def add(db, changed, offer, price):
        content = json.dumps({"text": f"Offer {offer}", "rows": {"a": {"price": price}}})
        columns = {"monitor": "espresso", "status": "changed", "first_seen": 0, "last_seen": 0, "url": ""}
        entry_id = EntryRow.insert(**columns, changed=json.dumps(changed), content=content).execute(db)
        MonitorRow.delete().execute(db)
        MonitorRow.insert(name="espresso", state="{}", revision=1, checked_at=0, baseline_id=entry_id).execute(db)
        return entry_id

    first, second = notice(), notice()
    async with Database(tmp_path / "history.db") as database:
        ids = {first.id: await database.write(add, ["text"], 1, 5)}
        ids[second.id] = await database.write(add, ["rows"], 2, 7)
        found = await database.read(latest_values.load, [[first, second]], ids)
    assert found == {first.id: {"rows": {"a": {"price": 7}}, "rows.price": {"a": 7}}, second.id: {}}
