"""What differs between the renderings of one check is left out, and nothing else is."""

import random
import uuid

import pytest

from browserwatch.checks.noise.renderings import without_noise


def is_quiet(baseline, *renderings):
    return without_noise(baseline, renderings).baseline == renderings[-1]


@pytest.mark.parametrize(
    "texts",
    [
        ("12 people want it for $40", "7 people want it for $40", "130 people want it for $40"),
        ("2 people are looking", "1 person is looking", "8 people are looking"),
        ("At 2027-01-01T23:59:01Z", "At 2027-01-02T08:00:01Z", "At 2027-01-02T08:00:02Z"),
        ("Fri, Jan 1, 2027 11:59:01 AM", "Sat, Jan 2, 2027 1:00:01 PM", "Sat, Jan 2, 2027 1:00:02 PM"),
        ("Ends in 2d 3h 4m 5s", "Ends in 1d 9h 30m 12s", "Ends in 1d 9h 30m 11s"),
        ("Top\nLook before you leap\nEnd", "Top\nHaste makes waste\nEnd", "Top\nA stitch in time saves nine\nEnd"),
        ("Top\nA\nB\nC\nEnd", "Top\nC\nA\nB\nEnd", "Top\nB\nC\nA\nEnd"),
        ("Top\nEnd", "Top\nSaved to your list\nEnd", "Top\nEnd"),
        ("Top\nEnd", "Top\nEnd", "Top\nSaved to your list\nEnd"),
        ('{"price":40,"id":"a1b2"}', '{"price":40,"id":"9f8e"}', '{"price":40,"id":"77aa"}'),
        ("在庫あり 12人が閲覧中", "在庫あり 7人が閲覧中", "在庫あり 31人が閲覧中"),
    ],
)
def test_noise_alone_is_no_change(texts):
    assert is_quiet(*texts)


@pytest.mark.parametrize(
    "texts",
    [
        ("12 people want it for $40", "7 people want it for $35", "130 people want it for $35"),
        ("Sold out 12 viewers", "7 viewers", "130 viewers"),
        ("12 viewers\nSold out\nEnd", "7 viewers\nEnd", "130 viewers\nEnd"),
        ("12 viewers\nEnd", "7 viewers\nIn stock\nEnd", "130 viewers\nIn stock\nEnd"),
        ("Top\nEnd", "Top\nSale, 7 viewers\nEnd", "Top\nSale, 9 viewers\nEnd"),
        ("Top\nSold out\nEnd", "Top\nSaved\nEnd", "Top\nEnd"),
        ("Top\nA\nB\nEnd", "Top\nB\nC\nA\nEnd", "Top\nC\nA\nB\nEnd"),
        ("1\nFirst\nSecond", "2\nSecond\nFirst", "3\nSecond\nFirst"),
        ('{"price":40,"id":"a1b2"}', '{"price":35,"id":"9f8e"}', '{"price":35,"id":"77aa"}'),
        ("aa1 bb1 $40 cc1 dd1 ee1", "aa2 bb2 $35 cc2 dd2 ee2", "aa3 bb3 $35 cc3 dd3 ee3"),
    ],
)
def test_a_change_beside_noise_is_seen(texts):
    assert not is_quiet(*texts)


def test_the_change_is_given_without_the_noise_and_the_noise_is_named():
    found = without_noise("Kettle $40, 12 viewers\nEnd", ["Kettle $35, 7 viewers\nEnd", "Kettle $35, 130 viewers\nEnd"])
    assert (found.baseline, found.left_out) == ("Kettle $40, 130 viewers\nEnd", ["130"])


WORDS = "the of and kettle steel price order free fast new best home deal gift cup tea pot red blue".split()  # noqa: SIM905


def page_maker(rng):
    """Returns a page's steady lines, and a function that renders them among several kinds of noise."""
    steady = [" ".join([*rng.sample(WORDS, 4), f"${number + 10}"]) for number in range(rng.randint(3, 25))]
    places = {rng.randrange(len(steady)): kind for kind in rng.sample(range(4), rng.randint(1, 4))}
    tips = [f"Tip{n}a tip{n}b tip{n}c" for n in range(50)]

    def render(lines):
        shown = []
        for place, line in enumerate(lines):
            kind = places.get(place)
            shown.append(f"{line} seen {rng.randrange(10**6)} times" if kind == 0 else line)
            shown += [f"Request {uuid.UUID(int=rng.getrandbits(128))}"] if kind == 1 else []
            shown += rng.sample([f"Related {letter}" for letter in "ABCDEFGH"], 8) if kind == 2 else []
            shown += [rng.choice(tips)] if kind == 3 else []
        return "\n".join(shown)

    return steady, render


@pytest.mark.parametrize("seed", range(150))
def test_generated_noise_is_quiet_and_hides_no_edit(seed):
    rng = random.Random(seed)
    steady, render = page_maker(rng)
    baseline = render(steady)
    assert is_quiet(baseline, *(render(steady) for _ in range(5)))

    edited, place = list(steady), rng.randrange(len(steady))
    edited[place] = rng.choice([steady[place].replace("$", "$1"), f"Now {steady[place]}", f"{steady[place]}\nSold out"])
    for count in (2, 5):
        assert not is_quiet(baseline, *(render(edited) for _ in range(count)))
