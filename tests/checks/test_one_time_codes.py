"""A real sign-in with a one-time code."""

from tests import applications

KEY = "MFRGGZDFMZTWQ2LKNNWG23TPOBYXE43U"


def test_django_otp_lets_two_sign_ins_in_a_row_through(watcher, tmp_path):
    steps = [
        {"fill": {"select": "[name=username]", "text": "member"}},
        {"fill": {"select": "[name=password]", "text": "right password"}},
        {"press": "Enter"},
        {"fill": {"select": "[name=password]", "text": "right password"}},
        {"fill": {"select": "[name=otp_token]", "totp": KEY}},
        {"press": "Enter"},
    ]
    with applications.django_otp(tmp_path, KEY) as url:
        login = {"url": url, "steps": steps, "signed_in": "#user-tools", "timeout": 15}
        watcher.configure(logins={"one": login, "two": login})
        for name in ("one", "two"):
            verdict = watcher.check(name=name, url=url, login=name, values={"who": "#user-tools strong"})
            assert (verdict.reading.failure, verdict.reading.values) == (None, {"who": "member"})
