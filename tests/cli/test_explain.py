"""`explain`, and what the other commands show of a check's explanation."""

import shutil

from tests.programs import ROOT
from tests.site import Page
from tests.troubled_pages import SLOTS, NoisyShop, api, booking


def test_it_names_what_differed_and_what_was_unsound_as_plain_text(site, project):
    booking(site)
    project.write({"clinic": {"url": site.url, "values": SLOTS}})
    assert "not been checked" in project.run("explain", "clinic").stderr
    for slots in ("[9, 10]", "[9]"):
        site["/api/slots"] = api(f'{{"slots": {slots}}}')
        assert "explain" not in project.run("check").stdout
    site["/api/slots"] = api('{"error": "down\\u001b[2J [red]now"}', 500)
    assert "browserwatch explain clinic" in project.run("check", status=1).stdout

    shown = project.run("explain", "clinic").stdout
    assert f"GET {site.other_url}/api/slots answered 500" in shown
    assert "[red]now" in shown and "\x1b" not in shown
    [changed] = project.json("explain", "clinic", str(project.json("history")[1]["id"]))
    assert (changed["status"], changed["readings"][-1]["values"]) == ("changed", {"slots": "1"})
    assert changed["differing"][0]["fields"][0].startswith("$.slots")
    for wrong in ("99", "soon", "9" * 30):
        assert "browserwatch history clinic" in project.run("explain", "clinic", wrong, status=2).stderr


def test_noise_is_shown_with_each_reading_and_told_from_the_change(site, project):
    shop = NoisyShop(site)
    project.write({"shop": {"url": site.url}})
    project.run("check")
    shop.days = 4
    assert "(left out: " in project.run("check").stdout
    shop.price = 349
    [checked] = project.json("check")
    assert checked["status"] == "changed" and checked["left_out"]["text"]
    assert project.json("history")[-1]["left_out"] == checked["left_out"]
    assert "(left out: " in project.run("history").stdout

    shown = project.run("diff", "shop").stdout
    assert "\n- Price 389 euros, offer number ⟦7001⟧\n" in shown
    assert "\n~+Reviewed ⟦4⟧ days ago\n" in shown
    [change] = project.json("diff", "shop")
    assert not change["only_noise"] and ["7001"] in [line.get("noise") for line in change["lines"]]


def test_a_dry_run_does_not_point_to_an_explanation_that_it_did_not_store(site, project):
    site["/"] = Page(status=503)
    project.write({"shop": {"url": site.url, "engine": "http"}})
    assert "explain" not in project.run("check", "--dry-run", status=1).stdout


def test_a_check_by_the_first_release_says_that_it_has_none(project):
    stored = ROOT / "tests/storage/stored/format_1"
    shutil.copy(stored / "monitors.yaml", project.file)
    folder = shutil.copytree(stored, project.folder / ".browserwatch")
    (folder / "history.db").chmod(0o400)
    folder.chmod(0o500)
    try:
        entry = project.json("history", "shop")[0]
        assert "0.1.0, which kept none" in project.run("explain", "shop", str(entry["id"])).stdout
        assert project.json("explain", "shop")[0]["explained"] is False
    finally:
        folder.chmod(0o700)
