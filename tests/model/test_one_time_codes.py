import pytest

from browserwatch.model.declared_secrets import secrets_in, secrets_sent_by
from browserwatch.model.monitor import Monitor
from browserwatch.model.one_time_codes import OneTimeCodes, check_secret
from browserwatch.model.steps import Fill

# The key of RFC 6238's test vectors.
KEY = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"


@pytest.mark.parametrize(
    ("secret", "code"),
    [
        (KEY, "005924"),
        ("gezd gnbv gy3t qojq gezd gnbv gy3t qojq", "005924"),
        (f"otpauth://totp/Club:member?secret={KEY}&digits=8", "89005924"),
    ],
)
def test_a_code_is_the_standard_one(secret, code):
    assert OneTimeCodes().claim(secret, 1234567890) == (code, 0)


def test_a_code_is_not_used_twice_or_in_its_last_seconds():
    codes = OneTimeCodes()
    claimed = [codes.claim(KEY, 3010), codes.claim(KEY.lower(), 3011), codes.claim(KEY, 3087), codes.claim(KEY, 3144)]
    assert [seconds for _, seconds in claimed] == [0, 19, 3, 0]
    assert len({code for code, _ in claimed}) == 4


@pytest.mark.parametrize("secret", ["123456", "ABCDEFGH", "not base 32, at all!", f"otpauth://hotp/a?secret={KEY}"])
def test_a_wrong_secret_is_refused_without_being_repeated(secret):
    with pytest.raises(ValueError, match="QR code") as raised:
        check_secret(secret)
    assert secret not in str(raised.value)


def test_the_secret_is_one_outside_a_login_too():
    monitor = Monitor(name="m", url="http://a.example/", steps=[{"fill": {"select": "#code", "totp": KEY}}])
    assert KEY in set(secrets_in(monitor)) & set(secrets_sent_by(monitor))


@pytest.mark.parametrize("keys", [{}, {"text": "a", "totp": KEY}])
def test_fill_types_one_thing(keys):
    with pytest.raises(ValueError, match="either"):
        Fill(select="input", **keys)


@pytest.mark.filterwarnings("error")
def test_a_short_key_that_a_site_gave_raises_no_warning():
    assert len(OneTimeCodes().claim(KEY[:16], 0)[0]) == 6
