"""Loads what monitors read now, so that an alert that has waited doesn't pass for the present."""

import json
from collections.abc import Mapping
from contextlib import suppress

from peewee import Database, fn

from browserwatch.model.values import Values, with_columns
from browserwatch.storage.tables import EntryRow, MonitorRow

# Together these bound the memory that one message needs.
MAX_MONITORS, _MAX_CHARACTERS = 250, 200_000


def load(db: Database, entry_ids: Mapping[str, int]) -> dict[str, Values]:
    """Returns the values and fields of each monitor that has changed since the history entry that is given for it.

    A monitor is left out if an edit or an upgrade came between, as its values may then mean something else.
    """
    baselines = MonitorRow.select(MonitorRow.name, MonitorRow.baseline_id).where(MonitorRow.name.in_(list(entry_ids)))
    found = {}
    for name, baseline_id in list(db.execute(baselines)):
        if (baseline_id or 0) <= entry_ids[name]:
            continue
        later = EntryRow.select().where(EntryRow.monitor == name, EntryRow.id > entry_ids[name])
        if later.where(EntryRow.status.not_in(["changed", "failed"])).exists(db):
            continue
        is_small = fn.LENGTH(EntryRow.content) <= _MAX_CHARACTERS
        if content := EntryRow.select(EntryRow.content).where(EntryRow.id == baseline_id, is_small).scalar(db):
            with suppress(ValueError):  # a damaged baseline fails its monitor, and must not hold up alerts
                found[name] = with_columns(json.loads(content))
    return found
