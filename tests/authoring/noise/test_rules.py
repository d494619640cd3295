"""The rules that are suggested for text that moves, judged on forms of it that they were not made from."""

import base64
import random
import uuid
from datetime import datetime, timedelta

import pytest

from browserwatch.authoring.noise.rules import MAX_RULES, suggest, with_rules
from browserwatch.authoring.noise.samples import sample
from browserwatch.engines.browser.survey.nodes import Survey
from browserwatch.extract.values import Matches, extract
from browserwatch.model.monitor import Monitor

MONITOR = Monitor.model_validate({"name": "page", "url": "https://example.com/"})
STEADY = "Opens at 09:30 on 2 Jan 2027\nFee 1,200\nOrder a1b2c3d4 has 12 items"


def noise_in(texts, monitor=MONITOR):
    return suggest(monitor, [sample(monitor, {"text": read(monitor, text)}, Survey(), 0, 0) for text in texts])


def read(monitor, text):
    return extract(monitor.values["text"], monitor.ignore, Matches([text]))


def clock(variant):
    return lambda rng, step: format(datetime(2027, 1, 2, 7, 10) + timedelta(seconds=step), variant)


MOVERS = {
    "time": clock("%H:%M:%S"),
    "twelve hours": clock("%-I:%M:%S %p"),
    "iso": clock("%Y-%m-%dT%H:%M:%S.000Z"),
    "http date": clock("%a, %d %b %Y %H:%M:%S GMT"),
    "unix date": clock("%a %b %-d %H:%M:%S %Y"),
    "american": clock("%B %-d, %Y at %-I:%M:%S %p"),
    "german": clock("%d.%m.%Y, %H:%M:%S Uhr"),
    "date last": clock("%H:%M:%S on %d/%m/%Y"),
    "ago": lambda rng, step: f"{step} seconds ago" if step < 60 else f"{step // 3600} hours ago",
    "uptime": lambda rng, step: f"5m {step}s" if step < 60 else f"{step // 3600}h 2m {step % 60}s",
    "counter": lambda rng, step: f"{990 + step:,}",
    "duration": lambda rng, step: f"{rng.random():.3f}s",
    "hex": lambda rng, step: rng.randbytes(6).hex(),
    "uuid": lambda rng, step: str(uuid.UUID(int=rng.getrandbits(128))),
    "base64": lambda rng, step: base64.b64encode(rng.randbytes(16)).decode(),
}


@pytest.mark.parametrize("mover", MOVERS.values(), ids=MOVERS)
@pytest.mark.parametrize("line", ["Your visit ({}) is {}.", "{} says the gate is {}", "Gate {1}, mark: {0}"])
def test_a_rule_holds_for_later_forms_and_keeps_the_words_around(mover, line):
    for seed in range(10):
        rng = random.Random(seed)

        def page(step, state="open", rng=rng):
            return f"{STEADY}\n{line.format(mover(rng, step), state)}"

        noise = noise_in([page(step) for step in (2, 3, 5, 6)])
        assert (len(noise.suggestions), noise.left) == (1, [])
        quiet = with_rules(MONITOR, noise.suggestions, "quiet")
        [later] = {read(quiet, page(step)) for step in (7, *(rng.randrange(4000, 10**8) for _ in range(10)))}
        assert later.startswith(STEADY)
        assert "open" in later
        assert read(quiet, page(7, "shut")) != later


def test_a_single_lasting_change_may_be_real_and_is_left():
    noise = noise_in([f"Shop\nPrice {price}" for price in (389, 389, 350, 350)])
    assert noise.suggestions == []
    assert "only once" in noise.left[0]


def test_no_rule_is_offered_that_would_also_hide_steady_text():
    noise = noise_in([f"Seats: 40\nDoors\nSeats: {seats}" for seats in (1, 2, 3)])
    assert noise.suggestions == []
    assert "no rule" in noise.left[0]


def test_one_rule_serves_every_line_that_it_fits():
    noise = noise_in([f"Ann wrote {n} seconds ago\nFeed\nBo replied {n + 9} seconds ago" for n in (2, 3, 4)])
    assert len(noise.suggestions) == 1


def test_what_is_already_ignored_is_not_suggested_again():
    monitor = Monitor.model_validate({"name": "page", "url": MONITOR.url, "ignore": {"regex": r"\d+:\d+:\d+"}})
    [only] = noise_in([f"At 12:00:0{n}\nSeen by {n} people" for n in (2, 3, 4)], monitor).suggestions
    assert "Seen by" in only.why


def test_a_page_that_moves_everywhere_gets_few_rules_and_advice():
    names = [one + other for one in "abcdef" for other in "uvwxyz"]
    noise = noise_in(["\n".join(f"Gauge {name} {n}" for name in names) for n in (1, 2, 3)])
    assert len(noise.suggestions) == MAX_RULES
    assert "`values`" in noise.left[-1]
