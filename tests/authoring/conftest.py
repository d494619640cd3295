import pytest

from browserwatch.authoring.visitor import Visitor
from browserwatch.model.secrets import Secrets


@pytest.fixture
def visitor(watcher):
    """For monitors with no login."""
    return Visitor(watcher.reader, Secrets(), logins={}, sessions=None)
