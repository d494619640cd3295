"""The tables as they are today. They are bound to no database: every query is executed against one.

Times are seconds since the epoch. A change here needs a script in migrations/.
"""

from peewee import BigAutoField, BigIntegerField, BlobField, DoubleField, IntegerField, Model, TextField


class MonitorRow(Model):
    """One row per monitor that was ever checked."""

    name = TextField(primary_key=True)
    state = TextField()
    checked_at = DoubleField()
    succeeded_at = DoubleField(null=True)
    # Counts checks, so that a reader can tell what to fetch again, and a writer that another came first.
    revision = BigIntegerField()
    baseline_id = BigIntegerField(null=True)
    failure_id = BigIntegerField(null=True)

    class Meta:
        table_name = "monitor"


class EntryRow(Model):
    """A distinct reading, or a run of failures with one reason."""

    id = BigAutoField()
    monitor = TextField()
    status = TextField()
    first_seen = DoubleField()
    last_seen = DoubleField()
    url = TextField()
    sha512 = TextField(null=True)
    reason = TextField(null=True)
    message = TextField(null=True)
    changed = TextField()
    content = TextField()

    class Meta:
        table_name = "entry"


class PictureRow(Model):
    entry_id = BigIntegerField(primary_key=True)
    monitor = TextField()
    size = IntegerField()
    jpeg = BlobField()

    class Meta:
        table_name = "picture"


class SignInRow(Model):
    login = TextField(primary_key=True)
    state = TextField()

    class Meta:
        table_name = "sign_in"
