"""The `pause` and `resume` commands, with `check`, `list`, `run` and its workers."""

import asyncio

import pytest

from browserwatch.accounts import definitions, queries
from browserwatch.model.identity import Identity
from browserwatch.storage.database import Database
from tests.programs import eventually, get
from tests.scheduling.test_workers import workers_of
from tests.site import text


def checked(project, *names):
    return {one["monitor"]: one["status"] for one in project.json("check", *names)}


def test_check_leaves_out_what_is_paused_and_then_reports_its_change(site, project):
    site["/"] = text("Closed")
    monitors = {"shop-a": {}, "shop-b": {}, "draft": {"paused": True}, "other": {}}
    project.write(monitors, defaults={"url": site.url, "engine": "http"}, timezone="Asia/Tokyo")
    project.run("check")
    assert project.run("pause", "shop-b").stdout == "shop-b is paused until it is resumed.\n"
    assert project.run("pause", "shop-*", "--until", "2099-01-01T09:00").stdout.splitlines() == [
        "shop-a is paused until 2099-01-01 09:00 JST.",
        "shop-b is paused until it is resumed.",
    ]
    site["/"] = text("Open")
    assert checked(project) == {"other": "changed"}
    named = project.run("check", "shop-a", "--json")
    assert named.stdout == "" and "shop-a is paused until 2099" in named.stderr
    assert checked(project, "shop-a", "--dry-run") == {"shop-a": "changed"}
    assert project.json("list", "shop-a")[0]["pause"]["until"] == "2099-01-01T00:00:00Z"
    assert "(paused until 2099-01-01 09:00 JST)" in project.run("list").stdout
    assert "has passed" in project.run("pause", "other", "--until", "2020-01-01", status=2).stderr
    assert "Remove that" in project.run("resume", "draft", status=2).stderr
    assert "draft is still paused" in project.run("resume", "*").stdout
    assert checked(project, "shop-*") == {"shop-a": "changed", "shop-b": "changed"}


def test_once_stops_each_child_by_itself_and_a_parent_stands_for_all(site, project):
    site["/a"] = site["/b"] = text("1")
    keys = {"url": site.url + "/{{ sku }}", "for_each": {"sku": ["a", "b"]}, "engine": "http", "once": True}
    project.write({"rival": keys})
    project.run("check")
    site["/a"] = text("2")
    assert checked(project) == {"rival:a": "changed", "rival:b": "unchanged"}
    assert checked(project, "rival") == {"rival:b": "unchanged"}
    assert "as it has `once: true`" in project.run("list").stdout
    assert project.run("pause", "rival").stdout == "rival is paused until it is resumed.\n"
    assert checked(project) == {}
    assert "Resume `rival` instead" in project.run("resume", "rival:b", status=2).stderr
    project.run("resume", "rival")
    assert checked(project) == {"rival:a": "unchanged", "rival:b": "unchanged"}


def test_a_users_monitor_is_paused_by_its_full_name_and_exported_so(project):
    async def add():
        async with Database(project.folder / ".browserwatch" / "history.db") as database:
            await database.write(queries.add, "ann", "hash", False, 1)
            await database.write(definitions.save, "monitor", Identity("ann", "page"), {"url": "http://a.example/"})

    project.write({})
    asyncio.run(add())
    project.run("pause", "ann/page")
    assert "paused: true" in project.run("export-config").stdout
    assert project.run("resume", "ann/*").stdout == "ann/page is resumed.\n"


@pytest.mark.slow
def test_run_and_its_workers_follow_the_commands(site, project, postgres):
    site["/"] = text("Closed")
    monitors = {"notes": {"url": site.url, "engine": "http", "every": "1s", "once": True}}
    project.write(monitors, database=postgres.new_database())

    def listed():
        return project.json("list")[0]

    with project.service() as service, workers_of(project, 1):
        eventually(lambda: listed()["values"])
        project.run("pause", "notes")
        eventually(lambda: 'monitor="notes"' not in get(f"{service.url}/metrics"))
        site["/"] = text("Open")
        project.run("pause", "notes", "--for", "1s")
        eventually(lambda: (listed()["pause"] or {}).get("reason") == "once")
        site["/"] = text("Sold out")
        assert listed()["values"] == {"text": "Open"}
        project.run("resume", "notes")
        eventually(lambda: listed()["values"] == {"text": "Sold out"})
