# ruff: noqa: E501 (each test page stays in one piece)
import pytest

from tests.site import Page, redirect, text

FORM = "<form method=post action=/session><input name=user><input name=password type=password><button>Sign in</button></form>"


class Members:
    """A site's sign-in, with sessions that a test can end."""

    def __init__(self, site):
        self.sessions, self.attempts, self.refusal = set(), 0, redirect("/login")
        site["/login"], site["/session"] = FORM, self.sign_in
        site["/"] = self.private("<a class=out>Sign out</a><p>Balance 5</p>")
        self.login = {
            "url": f"{site.url}/login",
            "signed_in": ".out",
            "steps": [
                {"fill": {"select": "[name=user]", "text": "member"}},
                {"fill": {"select": "[name=password]", "text": "right"}},
                {"click": "button"},
            ],
        }

    async def sign_in(self, request):
        self.attempts += 1
        if (await request.post())["password"] != "right":
            return Page(f"<p>Wrong password</p>{FORM}")
        self.sessions.add(session := f"s{self.attempts}")
        return Page(status=302, headers={"Location": "/", "Set-Cookie": f"session={session}; HttpOnly"})

    def private(self, page):
        async def answer(request):
            return page if request.cookies.get("session") in self.sessions else self.refusal

        return answer


@pytest.fixture
def members(watcher):
    members = Members(watcher.site)
    watcher.configure(logins={"club": members.login})
    return members


def test_first_use_then_reuse_after_a_restart(site, project):
    members = Members(site)
    project.write(
        {f"m{n}": {"url": f"{site.url}/?{n}", "login": "club"} for n in range(4)}, logins={"club": members.login}
    )
    for status in ("first", "unchanged"):
        results = project.json("check")
        assert [(one["status"], one["values"]) for one in results] == [(status, {"text": "Sign out\nBalance 5"})] * 4
    assert members.attempts == 1


@pytest.mark.parametrize("refusal", [redirect("/login"), Page(FORM), Page("Welcome, guest"), text("No", status=401)])
def test_an_expired_session_is_renewed_once_for_all(watcher, members, refusal):
    monitors = [watcher.monitor(f"m{n}", url=f"{watcher.site.url}/?{n}", login="club") for n in range(3)]
    watcher.check_all(monitors)
    members.sessions.clear()
    members.refusal = refusal
    assert [one.verdict.status for one in watcher.check_all(monitors)] == ["unchanged"] * 3
    assert members.attempts == 2


def test_a_wrong_password_backs_off_until_it_is_corrected(watcher, members):
    password = members.login["steps"][1]["fill"]
    password["text"] = "wrong"
    watcher.configure(logins={"club": members.login})
    attempts = []
    for pause in (0, 60, 300, 300):
        watcher.clock.now += pause
        verdict = watcher.check(login="club")
        assert (verdict.state.failure.reason, verdict.reading.values) == ("login", {})
        attempts.append(members.attempts)
    assert attempts == [1, 1, 2, 2]
    password["text"] = "right"
    watcher.configure(logins={"club": members.login})
    assert watcher.check(login="club").status == "first"


def test_a_page_that_never_shows_signed_in_is_not_stored_and_causes_no_repeated_sign_ins(watcher, members):
    watcher.site["/other"] = Page(FORM)
    for _ in range(3):
        assert watcher.check(url=watcher.site.url + "/other", login="club").state.failure.reason == "login"
    assert members.attempts == 1
    assert watcher.check(login="club").status == "first"


def test_json_behind_a_login(watcher, members):
    watcher.site["/api"] = members.private(Page('{"n": 5}', "application/json"))
    keys = {"url": watcher.site.url + "/api", "login": "club", "values": {"n": {"json": "$.n"}}}
    assert watcher.check(**keys).reading.values == {"n": "5"}
    members.sessions.clear()
    assert watcher.check(**keys).status == "unchanged"


def test_a_monitor_without_the_login_is_not_signed_in(watcher, members):
    watcher.check(login="club")
    assert watcher.value() == "Sign in"
