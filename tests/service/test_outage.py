"""The service, as a process, while its database can't be written."""

import asyncio
import resource
import sqlite3
import threading
import urllib.error
from contextlib import closing, contextmanager

import pytest

from tests.programs import eventually, get
from tests.receivers import HookServer
from tests.service.scrapes import figure
from tests.site import text


@contextmanager
def full_disk(project, service):
    """No file of the process can be written beyond its first bytes, the log included."""
    limit = resource.prlimit(service.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    yield
    resource.prlimit(service.pid, resource.RLIMIT_FSIZE, limit)


@contextmanager
def locked(project, service):
    with closing(sqlite3.connect(project.folder / ".browserwatch/history.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        yield
        assert "is locked" in project.log


@pytest.mark.parametrize("fault", [full_disk, locked])
def test_what_was_read_meanwhile_is_stored_and_sent_though_the_page_has_changed_back(site, project, fault):
    site["/"] = text("usual")
    with HookServer() as hook:
        monitor = {"url": site.url, "engine": "http", "every": "1s", "confirm": False}
        project.write({"a": monitor}, receivers={"team": {"webhook": {"url": hook.url}}})
        with project.service() as service:
            eventually(lambda: figure(service, "check_success"))
            begun = threading.Event()

            async def brief(request):
                site["/"] = text("usual")
                await asyncio.to_thread(begun.wait)
                return text("brief")

            site["/"] = brief
            eventually(lambda: site.pages["/"] is not brief)
            with fault(project, service):
                begun.set()
                eventually(lambda: figure(service, "database_up") == 0)
                with pytest.raises(urllib.error.HTTPError, match="503"):
                    get(f"{service.url}/healthz")
            eventually(lambda: figure(service, "alerts_sent_total") == 2)
            assert eventually(lambda: get(f"{service.url}/healthz")) == "ok\n"
    assert [entry["values"]["text"] for entry in project.json("history")] == ["usual", "brief", "usual"]
    assert "The database works again." in project.log
    assert "Traceback" not in project.log
