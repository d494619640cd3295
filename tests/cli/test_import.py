import json
import shlex

import pytest

from browserwatch.config.load import load, load_text
from tests.site import text

JOBS = "name: a\nurl: https://example.com/?token=made-up-secret\nencoding: latin-1\n---\ncommand: date\n"


def test_it_prints_yaml_and_lists_the_rest(project):
    (project.folder / "jobs").write_text(JOBS)
    done = project.run("import", "jobs")
    assert load_text(done.stdout, variables={"A_TOKEN": "x"}).monitors["a"].url == "https://example.com/?token=x"
    assert all(said in done.stderr for said in ("a: `encoding` was left out", "line 5: Not imported", "A_TOKEN"))
    assert "made-up-secret" not in done.stdout + done.stderr
    assert [file.name for file in project.folder.iterdir()] == ["jobs"]


def test_the_yaml_is_utf_8_in_any_locale(project):
    (project.folder / "pages.csv").write_text("url,name\nhttps://example.com,Größe\n", encoding="utf-8")
    project.env["PYTHONIOENCODING"] = "ascii"
    assert "Größe:" in project.run("import", "pages.csv").stdout


def test_writing_appends_once_and_saves_secrets_privately(project):
    before = "# Mine\nmonitors:\n  a:\n    url: https://other.example/\n"
    project.file.write_text(before)
    (project.folder / "jobs").write_text(JOBS)
    assert project.run("import", "jobs", "--write", "--secrets", "secrets.env").stdout == ""
    secrets, written = project.folder / "secrets.env", project.file.read_text()
    assert written.startswith(before) and secrets.stat().st_mode & 0o777 == 0o600
    variables = dict(pair.split("=", 1) for pair in shlex.split(secrets.read_text()))
    assert load(project.file, variables).monitors["a-2"].url.endswith("token=made-up-secret")

    assert "there already" in project.run("import", "jobs", "--write").stderr
    assert project.file.read_text() == written
    assert "Name a new file" in project.run("import", "jobs", "--secrets", "secrets.env", status=2).stderr


def test_sitemons_current_values_are_what_the_first_check_compares_with(project, site):
    site["/"] = text("now 15")
    entry = {"uri": site.url, "regex": r"now (\d+)"}
    entries = {
        "moved": entry | {"method": "any", "curval": "14"},
        "same": entry | {"method": "exact", "wantedval": "15", "curval": "15"},
        "record": entry | {"method": "number.gt", "curval": "10"},
        "no-record": entry | {"method": "number.gt", "curval": 20},
    }
    (project.folder / "monitors.json").write_text(json.dumps(entries))
    project.run("import", "monitors.json", "--write")
    lines = map(json.loads, project.run("check", "--json").stdout.splitlines())
    assert {line["monitor"]: (line["status"], bool(line["alerts"])) for line in lines} == {
        "moved": ("changed", True),
        "same": ("unchanged", False),
        "record": ("changed", True),
        "no-record": ("changed", False),
    }


@pytest.mark.parametrize(
    ("receivers", "kept"), [("", ()), ("receivers: {team: {webhook: {url: 'http://127.0.0.1/'}}}\n", ("team",))]
)
def test_the_files_monitors_do_not_alert_imported_receivers(project, receivers, kept):
    monitors = (
        "monitors:\n  a-block: &a\n    url: https://example.com\n  alias: *a\n"
        "  merged: {<<: *a, title: Merged}\n  muted: {<<: *a, notify: []}\n"
    )
    project.file.write_text(receivers + monitors)
    watching = {"a": {"url": "https://example.com/a", "notification_urls": ["ntfy://topic"]}}
    (project.folder / "url-watches.json").write_text(
        json.dumps({"watching": watching, "settings": {"application": {}}})
    )
    assert "3 monitors in the file got a `notify`" in project.run("import", ".", "--write").stderr
    config = load(project.file, {"NTFY_APPRISE": "ntfy://topic"})
    assert [tuple(config.receivers_of(one)) for one in config.monitors.values()] == [kept, kept, kept, (), ("ntfy",)]


def test_a_failed_import_leaves_nothing_behind(project):
    project.file.write_text("defaults: {wait_for: main}\n")
    (project.folder / "jobs").write_text(JOBS)
    assert "needs a browser" in project.run("import", "jobs", "--write", "--secrets", "env", status=2).stderr
    assert project.file.read_text() == "defaults: {wait_for: main}\n" and not (project.folder / "env").exists()


def test_a_file_with_nothing_to_import_is_an_error(project):
    (project.folder / "jobs").write_text("command: date\n")
    assert "commands are never run" in project.run("import", "jobs", status=2).stderr
    assert "No such file" in project.run("import", "absent", status=2).stderr
