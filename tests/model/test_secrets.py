import html
import json
import random
import re
from base64 import b64encode, encodebytes, urlsafe_b64encode
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from browserwatch.model.secrets import Secrets

ESCAPES = {
    "percent": quote,
    "percent, slashes too": lambda text: quote(text, safe=""),
    "percent, small letters": lambda text: re.sub("%..", lambda found: found[0].lower(), quote(text, safe="")),
    "percent, every byte": lambda text: "".join(f"%{byte:02X}" for byte in text.encode()),
    "JSON": lambda text: json.dumps(text)[1:-1],
    "JSON, slashes too": lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("/", "\\/"),
    "JSON, every character": lambda text: re.sub("....", r"\\u\g<0>", text.encode("utf-16-be").hex().upper()),
    "HTML": html.escape,
    "HTML, decimal": lambda text: "".join(f"&#{ord(one)};" for one in text),
    "HTML, hexadecimal": lambda text: re.sub(r"\W", lambda found: f"&#x{ord(found[0]):X};", text),
    "HTML, named": lambda text: html.escape(text).replace("/", "&sol;").replace("é", "&eacute;"),
    "Python": lambda text: repr(text)[1:-1],
}
SECRETS = st.text("abnuXYZ0149 /+&=é€😀'\"\\%;#<-_", min_size=6, max_size=20).map(lambda text: f"k{text}7")
CHAINS = st.lists(st.sampled_from(list(ESCAPES)), max_size=3)


def escaped(text, chain):
    for name in chain:
        text = ESCAPES[name](text)
    return text


@settings(max_examples=500)
@given(SECRETS, CHAINS, CHAINS, st.booleans())
def test_a_secret_is_masked_under_any_escapes_and_the_text_around_it_is_kept(secret, chain, other_chain, as_form):
    around = escaped("(café / 50%)", other_chain)
    text = f"{around} {escaped(quote_plus(secret) if as_form else secret, chain)} {around}"
    for mask in (Secrets([secret]).mask, Secrets([], [secret]).mask_page_text, Secrets().with_own([secret]).mask):
        assert mask(text) == f"{around} *** {around}"
        assert mask(mask(text)) == mask(text)


@given(SECRETS, st.binary(max_size=7), st.binary(max_size=7), st.sampled_from([b64encode, urlsafe_b64encode]), CHAINS)
def test_no_bit_of_a_secret_is_left_in_base64_at_any_alignment(secret, before, after, encode, chain):
    def masked(secret):
        text = escaped(encode(before + secret.encode() + after).decode(), chain)
        return Secrets().with_own([secret]).mask_page_text(f"<{text}>")

    assert "***" in masked(secret)
    assert masked(secret) == masked("Q" + "~" * (len(secret.encode()) - 2) + "8")


@pytest.mark.parametrize(
    "secret, shown",
    [
        ("Bearer tok-1234", "tok-1234"),
        ("Basic " + b64encode(b"ann:pass-1234").decode(), "pass-1234"),
        ("Basic " + b64encode(b"ann:sesame").decode(), "ann:sesame"),
        ("lang=en; sid=tok-1234", "tok-1234"),
        ("https://ann:pass%2F1234@a.example/", "pass/1234"),
        ("https://a.example/feed?u=tok%2F12x34&lang=en", "tok/12x34"),
        ("https://a.example/feed?k=sesame", "k=sesame"),
        ("https://a.example/hooks/T0aB1cD2/send", "T0aB1cD2"),
        ("https://a.example/private/sesame", "/private/sesame"),
        ("tok-abcd-1234", "TOK-ABCD-1234"),
        ("tok-abcd-1234", "tok-ab\ncd\u200b-12 34"),
        ("two  spaces-1", "two spaces-1"),
        ("x9" * 60, encodebytes(b"x9" * 60).decode().strip()),
        ("a/b/c/1234", b64encode(b"a%2Fb%2Fc%2F1234").decode()),
        ("bad-\udcff-byte", "bad-\udcff-byte"),
    ],
)
def test_a_secrets_parts_and_other_forms_are_masked(secret, shown):
    assert Secrets([], [secret]).mask_page_text(f"<{shown}>") == "<***>"


def test_ordinary_words_and_numbers_are_not_masked_in_a_page():
    secrets = Secrets(["for-messages-only"]).with_own(
        ["espresso", "Bearer Machine", "129900", "2024-01-01", "https://a.example/shop?lang=en&q=green+tea", "******"]
    )
    text = "An espresso Machine from a.example/shop, green tea, 129900 on 2024-01-01, lang=en, ****** for-messages-only"
    assert secrets.mask_page_text(text) == text
    assert Secrets([], ["shopper"]).mask_page_text("one shop per town") == "one shop per town"


def test_credentials_in_any_address_are_masked():
    masked = Secrets().mask("at https://me:pw@a.example/p?api_key=abc&keyword=tea&access_token=x#top")
    assert masked == "at https://***@a.example/p?api_key=***&keyword=tea&access_token=***#top"
    assert Secrets().mask("/login?next=%2Fp%3Ftoken%3Dabc%26a%3D1&b=2") == "/login?next=%2Fp%3Ftoken%3D***%26a%3D1&b=2"


def test_row_keys_and_entries_are_masked():
    assert Secrets([], ["from-env"]).mask_value({"from-env": "a from-env", "n": 1}) == {"***": "a ***", "n": 1}


def test_a_secret_that_a_quotation_cuts_short_is_masked():
    assert Secrets(["hush-hush-hush"]).mask("in 'key hush-hu…' and 'hushed…'") == "in 'key ***…' and 'hushed…'"
    assert Secrets(["hush/hush/hush"]).mask("to=hush%2Fhush%2… hush\\/hu…") == "to=***… ***…"


def test_a_baseline_with_only_the_variable_masked_equals_a_new_reading():
    secrets = Secrets([], ["tok-1234"]).with_own(["Bearer tok-1234", "v2.tok-1234"])
    assert secrets.mask_page_text("Bearer *** v2.***") == secrets.mask_page_text("Bearer tok-1234 v2.tok-1234")


def test_thousands_of_secrets_are_found_in_megabytes_of_text():
    generator = random.Random(1)
    tokens = [f"sk/{generator.randbytes(16).hex()}" for _ in range(2000)]
    filler = "Some &amp; words, 100%25 of them\\/plain. " * 25
    text = filler.join(quote(token, safe="") for token in tokens)
    assert Secrets([], tokens).mask_page_text(text) == filler.join(["***"] * len(tokens))
