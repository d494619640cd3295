"""The queries that find what the sources of `for_each` last listed."""

from peewee import Database

from browserwatch.storage.tables import MonitorRow


def baseline_ids(db: Database, names: list[str]) -> dict[str, int | None]:
    """Returns the id of each monitor's baseline, which is new whenever its values are."""
    return dict(
        db.execute(MonitorRow.select(MonitorRow.name, MonitorRow.baseline_id).where(MonitorRow.name.in_(names)))
    )
