from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from browserwatch.model.secrets import Secrets


@given(st.text("abc XYZ/+&=é'\\", min_size=6, max_size=20))
def test_a_secret_is_masked_however_it_is_written(secret):
    secrets = Secrets([secret])
    assert [secrets.mask(f"<{form}>") for form in (secret, quote(secret), quote(secret, safe=""))] == ["<***>"] * 3


def test_credentials_in_any_address_are_masked():
    masked = Secrets().mask("at https://me:pw@a.example/p?api_key=abc&keyword=tea&access_token=x#top")
    assert masked == "at https://***@a.example/p?api_key=***&keyword=tea&access_token=***#top"


def test_page_text_is_masked_only_for_what_came_from_the_environment():
    secrets = Secrets(["written"], ["from-env"])
    assert secrets.mask_value({"from-env": "written from-env", "n": 1}) == {"***": "written ***", "n": 1}


def test_a_secret_that_a_quotation_cuts_short_is_masked():
    assert Secrets(["hush-hush-hush"]).mask("in 'key hush-hu…' and 'hushed…'") == "in 'key ***…' and 'hushed…'"
