"""Fixtures for a site on loopback, a shared Chromium, a clock that tests move, and the installed command."""

import asyncio
import threading
from dataclasses import replace

import pytest
from hypothesis import settings

from browserwatch.checks.checker import Checker
from browserwatch.config.settings import Config, Settings
from browserwatch.engines.reader import Reader
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Plan
from browserwatch.scheduling.host_limits import for_reader
from browserwatch.scheduling.single_pass import check_all
from browserwatch.storage.database import Database
from tests.postgres import Postgres
from tests.programs import Project
from tests.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=["too_slow"])
settings.load_profile("seeded")


class Clock:
    """A clock that stands still until a test sets `now`."""

    def __init__(self, now=1_900_000_000.0):
        self.now = now

    def __call__(self):
        return self.now


class Watcher:
    """Checks monitors along the real path, with a database of its own. Its calls block until they are done."""

    def __init__(self, wait, reader, database, clock, site):
        self.wait, self.reader, self.database, self.clock, self.site = wait, reader, database, clock, site
        self.config = Config(Settings(), {})

    def monitor(self, name="page", **keys):
        return Monitor.model_validate({"name": name, "url": self.site.url + "/", "timeout": 20, **keys})

    def configure(self, **keys):
        self.config = replace(self.config, settings=Settings.model_validate(keys))

    def check_all(self, monitors, accept=False):
        """Checks the monitors, and returns their records in the same order."""
        records = {}
        checker = Checker(self.config, self.database, self.reader, self.clock)
        limits = for_reader(self.reader, self.config.settings.browser)
        self.wait(check_all(checker, limits, monitors, lambda record: records.update({record.monitor: record}), accept))
        self.clock.now += 1
        return [records[monitor.name] for monitor in monitors]

    def check(self, accept=False, **keys):
        """Checks the site's front page once, and returns the verdict."""
        return self.check_all([self.monitor(**keys)], accept)[0].verdict

    def read(self, page=None, **keys):
        """Returns one reading with no shortcuts. Nothing is stored."""
        if page is not None:
            self.site["/"] = page
        readings = self.wait(self.reader.read([self.monitor(**keys)], [Plan()]))
        assert not isinstance(readings, Failure), readings
        return readings[0]

    def value(self, page=None, spec=None, **keys):
        """Returns what one value reads as, or the Failure."""
        reading = self.read(page, values={"v": spec or {}}, **keys)
        return reading.failure or reading.values["v"]


@pytest.fixture(scope="session")
def wait():
    """Runs a coroutine on the event loop that the shared browser lives on."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    yield lambda job: asyncio.run_coroutine_threadsafe(job, loop).result(300)
    loop.call_soon_threadsafe(loop.stop)
    thread.join()


@pytest.fixture(scope="session")
def reader(wait):
    """Gives the Reader, and so the browser, that all tests share. Use it through `wait`."""
    shared = Reader(BrowserSettings())
    yield shared
    wait(shared.__aexit__())


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def site():
    with Site() as served:
        yield served


@pytest.fixture
def watcher(wait, reader, site, tmp_path):
    database = wait(Database(tmp_path / "watcher" / "history.db").__aenter__())
    yield Watcher(wait, reader, database, Clock(), site)
    wait(database.__aexit__())


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def location(request, tmp_path):
    """A test that takes `location` or `database` runs on SQLite and on PostgreSQL."""
    is_file = request.param == "sqlite"
    return tmp_path / "data" / "history.db" if is_file else request.getfixturevalue("postgres").new_database()


@pytest.fixture
async def database(location):
    async with Database(location) as opened:
        yield opened
