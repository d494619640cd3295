"""The service, as a process, while its database's files are deleted, moved or replaced."""

import shutil

import pytest

from tests.programs import eventually, get
from tests.service.scrapes import figure
from tests.site import text


def stored(project, *arguments):
    return [entry["values"]["v"] for entry in project.json("history", *arguments)]


@pytest.fixture
def data(site, project):
    site["/"] = text("1")
    project.write({"a": {"url": site.url, "engine": "http", "every": "1s", "values": {"v": {"type": "number"}}}})
    return project.folder / ".browserwatch"


@pytest.mark.parametrize("fault", [shutil.rmtree, lambda data: data.rename(f"{data}.old")], ids=["deleted", "moved"])
def test_a_folder_that_goes_is_written_again_and_only_one_run_leads(site, project, data, fault):
    with project.service() as service:
        eventually(lambda: figure(service, "value") == 1)
        fault(data)
        site["/"] = text("2")
        eventually(lambda: "written there again" in project.log and figure(service, "value") == 2)
        eventually(lambda: get(f"{service.url}/readyz") and get(f"{service.url}/healthz"))
        with project.service() as second:
            assert figure(second, "standby") == 1
    assert stored(project) == [1, 2]
    assert "Traceback" not in project.log


def test_a_file_that_is_replaced_is_used_from_then_on(site, project, data):
    project.run("check")
    project.run("backup", "copy.db")
    site["/"] = text("2")
    with project.service() as service:
        eventually(lambda: figure(service, "value") == 2)
        (project.folder / "copy.db").replace(data / "history.db")
        site["/"] = text("3")
        eventually(lambda: "was replaced" in project.log and figure(service, "value") == 3)
    assert stored(project) == [1, 3]
