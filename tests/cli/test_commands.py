"""The commands that read, store and look back, as a user runs them."""

import csv
import io
import json
import struct
import subprocess

import pytest

from tests.programs import COMMAND
from tests.receivers import HookServer
from tests.site import Page, redirect, text


@pytest.fixture
def notes(site, project):
    """A monitor that needs no browser, and a way to check it against new text."""
    project.write({"notes": {"url": site.url, "engine": "http", "labels": {"team": "docs"}}})

    def check(page, *options, status=0):
        site["/"] = text(page) if isinstance(page, str) else page
        return project.run("check", *options, status=status).stdout

    return check


def test_check_prints_a_line_of_json_for_each_monitor(notes):
    notes("Closed")
    result = json.loads(notes("Open", "--json"))
    assert result.pop("seconds") >= 0
    assert result == {
        "monitor": "notes",
        "status": "changed",
        "values": {"text": "Open"},
        "changed": ["text"],
        "left_out": {},
        "rendered": False,
        "alerts": [{"kind": "change", "value": "text"}],
        "error": None,
    }


def test_a_failed_check_exits_with_1_and_quiet_prints_only_alerts(notes):
    assert notes("Closed", "--quiet") == ""
    assert "http_status: The server answered 503" in notes(Page(status=503), status=1)
    assert notes("Open", "--quiet").count("\n") == 1


def test_a_dry_run_and_looking_back_leave_nothing_behind(notes, project):
    notes("Closed", "--dry-run")
    for command in (["list"], ["history"], ["diff", "notes"], ["validate"]):
        project.run(*command)
    assert [path.name for path in project.folder.iterdir()] == ["monitors.yaml"]
    notes("Closed")
    assert "changed" in notes("Open", "--dry-run")
    assert project.json("list")[0]["values"] == {"text": "Closed"}


def test_names_globs_and_paused_monitors(site, project):
    site["/"] = text("x")
    monitors = {"shop-a": {}, "shop-b": {"paused": True}, "other": {}}
    project.write(monitors, defaults={"url": site.url, "engine": "http"})
    assert [one["monitor"] for one in project.json("check", "shop-*")] == ["shop-a"]
    assert [one["monitor"] for one in project.json("check", "shop-b")] == ["shop-b"]
    assert "Did you mean `other`?" in project.run("check", "othr", status=2).stderr


def test_two_passes_at_once_alert_once_in_one_message(site, project):
    with HookServer() as hook:
        monitors = {f"m{n}": {"url": f"{site.url}/?{n}", "engine": "http"} for n in range(20)}
        project.write(monitors, receivers={"hook": {"webhook": {"url": hook.url}}})
        site["/"] = text("a")
        project.run("check")
        site["/"] = text("b", delay=0.3)
        passes = [
            subprocess.Popen([COMMAND, "check", "-q"], cwd=project.folder, env=project.env, stdout=subprocess.PIPE)
            for _ in "12"
        ]
        assert sum(one.communicate()[0].count(b"\n") for one in passes) == 20
    assert project.json("list")[0]["receivers"]["hook"]["sent"] == 20


def test_history_and_diff(notes, project):
    for page in ("one\ntwo", "one\n=2+2", Page(status=500), "three"):
        notes(page, status=None)
    entries = project.json("history")
    assert [entry["status"] for entry in entries] == ["first", "changed", "failed", "changed"]
    assert project.json("history", "--since", "2099-01-01") == []
    assert project.run("diff", "notes").stdout.splitlines()[2:] == ["@@ text", "- one", "- =2+2", "+ three"]
    [change] = project.json("diff", "notes", str(entries[0]["id"]), str(entries[1]["id"]))
    assert [(line["kind"], line["text"]) for line in change["lines"]] == [
        ("same", "one"),
        ("removed", "two"),
        ("added", "=2+2"),
    ]
    assert project.json("diff", "notes", "7d")[0]["old"] == "one\ntwo"
    assert "has no reading 99" in project.run("diff", "notes", "99", status=2).stderr
    assert "is not a time or a duration" in project.run("history", "--since", "lately", status=2).stderr


def test_csv_holds_no_formula(notes, project):
    notes('=HYPERLINK("x")\n-1,"é"')
    header, row = csv.reader(io.StringIO(project.run("history", "--csv").stdout.removeprefix("\ufeff")))
    assert header == ["time", "monitor", "value_name", "key", "value", "status", "team"]
    assert row[1:] == ["notes", "text", "", '\'=HYPERLINK("x")\n-1,"é"', "first", "docs"]


def test_page_text_cannot_drive_the_terminal(notes, project):
    project.env["FORCE_COLOR"] = "1"
    notes("a")
    shown = notes("\x1b]0;title\x07[bold]b") + project.run("list").stdout + project.run("diff", "notes").stdout
    assert ("\x1b]" in shown, "\x07" in shown, shown.count("[bold]") >= 3) == (False, False, True)


def test_a_secret_appears_nowhere(site, project):
    async def echo(request):
        return Page(f"<title>{request.query['k']}</title><p>Your key is {request.headers['X-Key']}", "text/html")

    site["/"], site["/moved"] = echo, redirect("/gone?k=hush-hush")
    project.env["API_KEY"] = "hush-hush"
    monitors = {
        "echo": {"url": site.url + "/?k=${API_KEY}"},
        "miss": {"url": site.url + "/?k=${API_KEY}", "values": {"v": {"regex": "nothing"}}},
        "gone": {"url": site.url + "/moved", "engine": "http"},
    }
    project.write(monitors, defaults={"headers": {"X-Key": "${API_KEY}"}, "fail_after": 1})
    runs = [project.run(*command, status=None) for command in (["check"], ["list", "--json"], ["history", "--json"])]
    assert all("***" in one.stdout and "hush" not in one.stdout + one.stderr for one in runs)
    assert not any(b"hush-hush" in path.read_bytes() for path in (project.folder / ".browserwatch").iterdir())


def test_screenshots(site, project):
    site["/"] = "<p class=price-now>$5</p>"
    project.write(
        {"hit": {"url": site.url, "viewport": "500x400"}, "miss": {"url": site.url, "values": {"v": ".price"}}}
    )
    project.run("screenshot", "hit")
    width, height = struct.unpack(">II", (project.folder / "hit.png").read_bytes()[16:24])
    assert (width, height > 400) == (500, True)
    assert ".price-now" in project.run("screenshot", "miss", "-o", "out.png", status=1).stderr
    assert (project.folder / "out.png").read_bytes().startswith(b"\x89PNG")
    assert "Name it out.png" in project.run("screenshot", "hit", "-o", "out.JPG", status=2).stderr
    project.run("check", "miss", status=1)
    project.run("screenshot", "miss", "--stored", "latest")
    assert (project.folder / "miss.jpg").read_bytes().startswith(b"\xff\xd8")


def test_a_missing_or_bad_file_exits_with_2(project):
    assert "There is no monitors.yaml" in project.run("check", status=2).stderr
    project.file.write_text("monitors:\n  m:\n    uri: x")
    assert project.run("validate", status=2).stderr == "monitors.yaml:3: `uri` is not a key here. Did you mean `url`?\n"


def test_version_and_completion(project):
    assert project.run("--version").stdout.startswith("browserwatch 0.")
    project.env |= {"_BROWSERWATCH_COMPLETE": "complete_bash", "COMP_WORDS": "browserwatch hi", "COMP_CWORD": "1"}
    assert project.run().stdout.split() == ["history"]
