"""`noise`, run as a user would."""

import itertools

import yaml

from tests.site import Page

QUICKLY = ("--renderings", "3", "--over", "0.1")


def test_it_prints_rules_and_applies_them_only_when_asked(project, site):
    visits = itertools.count(10)

    async def page(_):
        n = next(visits)
        return f"<h1>Slots</h1><p id=clock>12:00:{n}</p><p>Costs ${{HOME}} {n} credits to book</p>"

    site["/"] = page
    original = f"monitors:\n  slots:   # mine\n    url: {site.url}\n    exclude: .banner\n"
    project.file.write_text(original)
    printed = yaml.safe_load(project.run("noise", "slots", *QUICKLY).stdout)
    assert project.file.read_text() == original
    assert printed["exclude"] == ["#clock"]

    assert "Added 2 rules" in project.run("noise", "slots", "--apply", *QUICKLY).stderr
    assert "# mine" in project.file.read_text()
    assert yaml.safe_load(project.file.read_text())["monitors"]["slots"]["exclude"] == [".banner", "#clock"]
    assert project.json("check")[0]["values"] == {"text": "Slots\nCosts ${HOME} credits to book"}
    assert "Nothing in slots moved" in project.run("noise", "slots", *QUICKLY).stderr


def test_it_signs_in_first(project, site):
    async def account(request):
        return "<p class=me>Hello</p>" if request.cookies.get("user") else "<input type=password>"

    site["/"] = account
    site["/login"] = "<button onclick=\"document.cookie = 'user=1'; location = '/'\">Go</button>"
    login = {"url": f"{site.url}/login", "steps": [{"click": "button"}], "signed_in": ".me"}
    project.write({"account": {"url": site.url, "login": "shop"}}, logins={"shop": login})
    assert "Nothing in account moved" in project.run("noise", "account", *QUICKLY).stderr
    assert site.hits("/login") == 1


def test_failures_and_bad_usage_are_told_apart(project, site):
    site["/"] = Page("", status=503)
    project.write({"slots": {"url": site.url, "engine": "http"}})
    assert "503" in project.run("noise", "slots", status=1).stderr
    assert "slots" in project.run("noise", "slot", status=2).stderr
    assert "--over" in project.run("noise", "slots", "--over", "soon", status=2).stderr
