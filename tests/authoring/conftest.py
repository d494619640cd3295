import pytest

from browserwatch.authoring.page_loader import PageLoader
from browserwatch.checks.logins import Logins
from browserwatch.model.secrets import Secrets


@pytest.fixture
def loader(watcher):
    """Gives a PageLoader for monitors with no login."""
    return PageLoader(
        watcher.reader, Secrets(), logins={}, sessions=Logins(watcher.database, watcher.reader, watcher.clock)
    )
