from tests.programs import eventually
from tests.service.scrapes import figure
from tests.site import text


def test_a_live_history_is_backed_up_restored_and_moved_to_postgresql(site, project, postgres):
    site["/"] = [text("a"), text("b")]
    monitors = {"m": {"url": site.url, "engine": "http", "every": "1s"}}
    project.write(monitors)
    assert "no history" in project.run("backup", "copy.db", status=2).stderr
    with project.service() as service:
        eventually(lambda: figure(service, "changes_total"))
        project.run("backup", "copy.db")
    assert "can't be written" in project.run("backup", "nowhere/copy.db", status=2).stderr

    project.run("restore", "copy.db", "--data", "restored")
    assert [entry["values"]["text"] for entry in project.json("history", "--data", "restored")] == ["a", "b"]

    before = project.json("history")
    project.write(monitors, database=postgres.new_database())
    assert "1 monitor, 2 history lines" in project.run("restore", ".browserwatch/history.db").stderr
    assert project.json("history") == before
    assert project.json("check")[0]["status"] == "unchanged"
