"""A secret that comes back as `***` goes only where it went before."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.config import credentials
from browserwatch.config.kept_secrets import check_kept_secrets
from browserwatch.model.secrets import Secrets
from browserwatch.model.users import RequestError

HOME, ELSEWHERE, PROXY = "https://home.example", "https://elsewhere.example", "http://proxy.example:3128"
SECRET = "swordfish-1234"
TYPED, KEPT = ({"fill": {"select": "#password", "text": text}} for text in (SECRET, "***"))
SECRETS = {
    "`headers.Authorization`": {"headers": {"Authorization": f"Bearer {SECRET}", "Accept": "text/html"}},
    "`cookies.visitor`": {"cookies": {"visitor": SECRET}},
    "`basic_auth.password`": {"basic_auth": {"username": "me", "password": SECRET}},
    "step 1": {"steps": [TYPED]},
    "step 2": {"steps": [{"click": "a"}, {"goto": f"/enter?token={SECRET}"}]},
}


def edit(saved, **keys):
    """Returns what is stored when these keys are changed in the masked settings."""
    stored = {"url": HOME + "/page", **saved}
    edited = {key: value for key, value in (credentials.masked(stored, Secrets()) | keys).items() if value is not None}
    restored = credentials.unmasked(edited, stored, Secrets())
    check_kept_secrets(edited, restored, stored, Secrets())
    return restored


def refusal(saved, **keys):
    with pytest.raises(RequestError, match="again in place of") as raised:
        edit(saved, **keys)
    assert SECRET not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize("place", SECRETS)
@pytest.mark.parametrize(
    "keys",
    [
        {"url": ELSEWHERE},
        {"url": "http://home.example/page"},
        {"url": "https://home.example:8443/page"},
        {"url": "https://www.home.example/page"},
        {"url": "https://home.example@elsewhere.example/"},
        {"url": "https://home.example\\@elsewhere.example/"},
        {"proxy": PROXY},
    ],
)
def test_a_kept_secret_is_not_sent_anywhere_new(place, keys):
    assert place in refusal(SECRETS[place], **keys)
    assert SECRET in str(edit(SECRETS[place], **keys, **SECRETS[place])), "typed again, it may go anywhere"


@pytest.mark.parametrize("place", SECRETS)
@pytest.mark.parametrize(
    "keys", [{"url": " HTTPS://Home.example:443/other?page=2"}, {"title": "Home", "every": "1h"}, {"verify_tls": False}]
)
def test_a_secret_is_kept_while_its_origin_stays(place, keys):
    assert SECRET in str(edit(SECRETS[place], **keys))


def test_the_refusal_says_what_to_do():
    assert refusal(SECRETS["`headers.Authorization`"], url=ELSEWHERE) == (
        f"The hidden secret in `headers.Authorization` was saved for {HOME}, and would now be sent to {ELSEWHERE}. "
        "Type it again in place of ***, or remove it."
    )


@pytest.mark.parametrize(
    "goto", [ELSEWHERE, "//elsewhere.example", "https://elsewhere.example\\@home.example/", "https://[", "http:x"]
)
def test_a_typed_password_does_not_follow_a_goto(goto):
    assert "step 2" in refusal({"steps": [TYPED]}, steps=[{"goto": goto}, KEPT])
    assert "step 2" in refusal({"steps": [{"goto": "/sign-in"}, TYPED]}, steps=[{"goto": goto}, KEPT])


def test_a_typed_password_belongs_to_the_page_that_it_is_typed_into():
    visit = {"goto": ELSEWHERE}
    assert edit({"steps": [visit, TYPED]}, url="https://third.example")["steps"] == [visit, TYPED]
    assert edit({"steps": [TYPED]}, steps=[{"goto": "/in"}, KEPT, visit])["steps"][1] == TYPED
    assert f"saved for {ELSEWHERE}" in refusal({"steps": [visit, TYPED]}, steps=[KEPT, visit])


def test_steps_that_look_alike_do_not_swap_passwords():
    other = {"fill": {"select": "#password", "text": "another-1234"}}
    assert "step 2" in refusal({"steps": [TYPED, {"goto": ELSEWHERE}, other]}, steps=[{"goto": ELSEWHERE}, KEPT])


def test_a_new_script_does_not_get_to_read_a_kept_password_or_cookie():
    script = {"script": "document.title = document.cookie"}
    assert "`script`" in refusal({"steps": [TYPED]}, steps=[KEPT, script])
    assert "`script`" in refusal(SECRETS["`cookies.visitor`"], steps=[script])
    assert SECRET in str(edit({"steps": [TYPED, script]}, title="Home"))
    assert SECRET in str(edit(SECRETS["`headers.Authorization`"], steps=[script]))


def test_a_proxys_password_stays_with_the_proxy():
    saved = {"proxy": f"http://me:{SECRET}@proxy.example:3128"}
    assert edit(saved, url=ELSEWHERE)["proxy"] == saved["proxy"]
    assert "`proxy`" in refusal(saved, proxy="http://***@elsewhere.example:3128")


def test_a_proxy_does_not_come_to_see_a_kept_secret():
    assert "`url`" in refusal({"url": f"{HOME}/?token={SECRET}"}, proxy=PROXY)
    saved = SECRETS["`cookies.visitor`"] | {"proxy": PROXY}
    assert "another proxy" in refusal(saved, proxy="http://proxy.example:8080")
    assert "`verify_tls`" in refusal(saved, verify_tls=False)
    assert SECRET in str(edit(saved, proxy=None))


def test_a_renamed_header_does_not_store_the_mask():
    assert "`headers`" in refusal(SECRETS["`headers.Authorization`"], headers={"X-Token": "***"})


_KEYS = st.sampled_from(["goto", "script", "fill"])
_JSON = st.recursive(
    st.none() | st.integers() | st.text("htps:/[]@\\.a1*") | st.just(KEPT),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=2),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(["url", "steps", "proxy", "cookies", "verify_tls"]), _JSON))
def test_settings_of_any_shape_are_restored_or_refused(keys):
    try:
        restored = edit({"steps": [TYPED], "cookies": {"visitor": SECRET}}, **keys)
    except RequestError as error:
        assert SECRET not in str(error)
    else:
        assert SECRET not in str(restored) or restored.get("url", HOME).startswith(HOME)
