"""Only tokens and the present time are excused, and only where they were seen to vary."""

import base64
import random
import uuid
from datetime import UTC, datetime, timedelta, timezone
from email.utils import formatdate

import pytest

from browserwatch.engines.revalidation import templates, times, tokens

NOW = 1_900_000_000.0
TOKENS = {
    "hex": lambda rng: rng.randbytes(16).hex(),
    "uuid": lambda rng: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
    "base64": lambda rng: base64.b64encode(rng.randbytes(32)).decode(),
    "url-safe": lambda rng: base64.urlsafe_b64encode(rng.randbytes(18)).decode(),
    "prefixed": lambda rng: f"req_{rng.randbytes(10).hex()}",
    "jwt": lambda rng: (
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJndWVzdCIsImlhdCI6" + f"{rng.randbytes(2).hex()}.{rng.randbytes(20).hex()}"
    ),
}
TIMES = {
    "iso": lambda at: datetime.fromtimestamp(at, UTC).isoformat(),
    "local": lambda at: datetime.fromtimestamp(at, timezone(timedelta(hours=5.5))).strftime("%Y-%m-%d %H:%M:%S"),
    "http": lambda at: formatdate(at, usegmt=True),
    "seconds": lambda at: str(int(at)),
    "milliseconds": lambda at: str(int(at * 1000)),
}


def learn(old, new):
    return templates.learn(old.encode(), NOW, new.encode(), NOW + 900)


def fits(template, text):
    return templates.match(template, text.encode(), NOW + 1800) is not None


@pytest.mark.parametrize("time", TIMES.values(), ids=TIMES)
@pytest.mark.parametrize("token", TOKENS.values(), ids=TOKENS)
def test_tokens_and_times_are_excused_and_no_edit_elsewhere_is(token, time):
    rng, fitted = random.Random(1), 0

    def page(at):
        return f'<meta content="{token(rng)}"><p>$40</p><!-- {time(at)} --><a href="/p/9f86d081884c7d65">3 left</a>'

    for _ in range(40):
        # Two tokens can agree in too much by chance. That costs a rendering, and must be rare.
        if not (template := learn(page(NOW), page(NOW + 900))):
            continue
        later = page(NOW + 1800)
        fitted += fits(template, later)
        for old, new in (
            ("$40", "$41"),
            ("3 left", "0 left"),
            ("9f86d081884c7d65", "60303ae22b998861"),
            ("</a>", "</a>!"),
        ):
            assert not fits(template, later.replace(old, new))
        assert not fits(template, page(NOW + 1800 + 3 * 86400))
    assert fitted >= 34


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('{"left":9}', '{"left":8}'),
        ('{"views":1234567890123}', '{"views":7654321098765}'),
        ('{"next":"2030-05-01T09:00:00Z"}', '{"next":"2030-06-11T10:30:00Z"}'),
        ('{"next":1900600000}', '{"next":1900700000}'),
        ('{"state":"available"}', '{"state":"withdrawn"}'),
        ('{"slug":"blue-kettle-2000"}', '{"slug":"red-toaster-3500"}'),
        ('{"order":"INV2030000000123"}', '{"order":"INV2030000000124"}'),
        (
            base64.b64encode(b'{"price":40,"t":19000000}').decode(),
            base64.b64encode(b'{"price":40,"t":19000900}').decode(),
        ),
        (random.Random(1).randbytes(200).hex(), random.Random(2).randbytes(200).hex()),
    ],
    ids=["count", "large count", "date", "unix date", "word", "slug", "serial", "encoded data", "encrypted data"],
)
def test_what_says_something_is_never_excused(old, new):
    assert learn(old, new) is None


def test_a_match_gives_the_new_tokens_to_pass_on():
    template = learn("csrf=9f86d081884c7d65;", "csrf=60303ae22b998861;")
    assert templates.match(template, b"csrf=fd61a03af4f77d87;", NOW) == {"9f86d081884c7d65": "fd61a03af4f77d87"}


def test_a_known_gap_stays_when_another_is_learnt():
    old = b"9f86d081884c7d65 fd61a03af4f77d87"
    first = templates.learn(old, NOW, b"60303ae22b998861 fd61a03af4f77d87", NOW)
    second = templates.learn(old, NOW, b"9f86d081884c7d65 a4e624d686e03ed2", NOW, first.gaps)
    assert [gap.start for gap in second.gaps] == [0, 17]


@pytest.mark.parametrize("time", TIMES.values(), ids=TIMES)
def test_a_time_is_moved_on_in_its_own_form(time):
    assert times.later(time(NOW).encode(), 90_000).decode() == time(NOW + 90_000)


def test_a_made_up_token_is_made_up_again_in_its_own_form():
    old = "6f1c2a9e-3b7d-4c55-9a01-2e8f7d6c5b4a"
    new = tokens.another_like(old)
    assert (new != old, uuid.UUID(new).version) == (True, 4)


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.1234567890123456", "0.9876543219876543"), ("-1.234567890123e-05", "-1.876543219876e-02")],
)
def test_decimals_are_a_token_in_a_request_and_not_in_an_answer(old, new):
    texts = f'{{"r": {old}}}'.encode(), NOW, f'{{"r": {new}}}'.encode(), NOW
    assert templates.learn(*texts) and not templates.learn_answer(*texts)
