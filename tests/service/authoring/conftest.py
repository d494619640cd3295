import pytest

from browserwatch.core.secrets import Secrets
from browserwatch.service.authoring.visiting import Visitor


@pytest.fixture
def visitor(watcher):
    """For monitors with no login."""
    return Visitor(watcher.reader, Secrets(), logins={}, sessions=None)
