import pytest

from browserwatch.authoring.visitor import Visitor
from browserwatch.checks.logins import Logins
from browserwatch.model.secrets import Secrets


@pytest.fixture
def visitor(watcher):
    """Gives a Visitor for monitors with no login."""
    return Visitor(
        watcher.reader, Secrets(), logins={}, sessions=Logins(watcher.database, watcher.reader, watcher.clock)
    )
