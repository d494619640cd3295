"""Every test here that takes `location` or `database` runs on SQLite and on PostgreSQL."""

import pytest

from browserwatch.history.database import Database


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    is_file = request.param == "sqlite"
    return tmp_path / "data" / "history.db" if is_file else request.getfixturevalue("postgres").new_database()


@pytest.fixture
async def database(location):
    async with Database(location) as opened:
        yield opened
