"""`add`, run as a user would."""

import pytest
import yaml

from tests.site import Page

FILE = """\
# My monitors
receivers:

defaults:
  headers: {X-Key: "${SHOP_KEY}"}   # the shop wants it

monitors:
  old:  {url: "https://example.com/"}   # keep me
"""


def test_it_appends_a_monitor_that_check_can_read(project, site):
    async def shop(request):
        return "<b class=price>€389</b>" if request.headers.get("X-Key") == "opensesame" else Page("No", status=403)

    site["/p/espresso.html"] = shop
    project.file.write_text(FILE)
    project.env["SHOP_KEY"] = "opensesame"
    done = project.run("add", f"{site.url}/p/espresso.html?token=abcdef123", "--find", "389")
    assert "Added espresso to monitors.yaml. It reads: price 389 EUR" in done.stderr
    assert "unit: EUR" in project.file.read_text()
    assert "abcdef123" not in done.stdout + done.stderr
    assert project.file.read_text().startswith(FILE)
    assert project.json("check", "espresso")[0]["values"] == {"price": 389}


def test_several_candidates_are_listed_and_one_can_be_picked(project, site):
    site["/"] = "<p>Kettle <b class=price>€12</b></p><p class=stock>12 left \x1bc</p>"
    listed = project.run("add", site.url, "--find", "12", status=2)
    assert [line.split()[-1] for line in listed.stdout.splitlines()[1:]] == [".price", ".stock"]
    assert "--pick" in listed.stderr
    assert "\x1b" not in listed.stdout

    shown = project.run("add", site.url, "--find", "12", "--pick", "2", "--name", "kettle", "--dry-run").stdout
    assert yaml.safe_load(shown)["monitors"]["kettle"]["values"] == {"stock": {"select": ".stock", "type": "number"}}
    assert list(project.folder.iterdir()) == []


def test_page_text_in_a_selector_is_no_variable(project, site):
    site["/"] = "<dl><dt>Size<dd>1<dt>${HOME} #rate<dd>389</dl>"
    project.run("add", site.url, "--find", "389")
    assert "$${HOME}" in project.file.read_text()
    assert list(project.json("check")[0]["values"].values()) == [389]


@pytest.mark.parametrize(("page", "said"), [("<p>390</p>", "doesn't show '389'"), (Page("", status=503), "503")])
def test_nothing_is_added_if_the_page_or_the_text_is_missing(project, site, page, said):
    site["/"] = page
    assert said in project.run("add", site.url, "--find", "389", status=1).stderr
    assert not project.file.exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["shop.example"], "Write it in full"),
        (["URL", "--find", " "], "--find is empty"),
        (["URL", "--pick", "2"], "Add --find"),
        (["URL", "--name", "old"], "already has a monitor `old`"),
        (["URL", "--name", "a/b"], "without a slash"),
        (["URL", "--login", "shop"], "no `shop` under `logins`"),
    ],
)
def test_bad_usage_is_refused_before_any_request(project, site, arguments, said):
    project.write({"old": {"url": site.url}})
    assert said in project.run("add", *(one.replace("URL", site.url) for one in arguments), status=2).stderr
    assert site.requests == []


def test_an_item_of_a_list_offers_the_whole_list(project, site):
    item = "<li><a href=/{0}>{0}</a> <b class=price>{1}</b></li>".format
    site["/"] = f"<ul>{item('Kettle', '$40')}{item('Mug', 'Sold out')}{item('Pan', '$9')}</ul><a rel=next href=2>2</a>"
    site["/2"] = f"<ul>{item('Pot', '$12')}</ul>"
    offered = project.run("add", site.url, "--find", "40", "--dry-run").stdout.partition("use this monitor:\n")[2]
    project.run("add", site.url, "--find", "40", "--list")
    assert yaml.safe_load(offered.replace("# ", "")) == yaml.safe_load(project.file.read_text())["monitors"]
    rows = project.json("check")[0]["values"]["items"]
    assert {name: row["price"] for name, row in rows.items()} == {"Kettle": 40, "Mug": None, "Pan": 9, "Pot": 12}
