import random

import pytest

from browserwatch.model.versions import find_versions, version_order

IN_ORDER = [
    "0.9",
    "1.0.0-SNAPSHOT",
    "1.0.0-alpha",
    "1.0.0-alpha.1",
    "1.0.0-alpha.beta",
    "1.0b2",
    "1.0.0-beta.11",
    "1.0.0-rc.1",
    "1.0.0",
    "1.0.0-2",
    "1.1.1",
    "1.1.1a",
    "1.1.1w",
    "1.8.0_92",
    "1.8.0_392",
    "2.9.4",
    "2.10.0",
    "9.6p1",
    "9.6p2",
    "10",
    "2024.01.15",
]


def test_versions_are_found_whole_and_put_in_order():
    assert [find_versions(f"Get v{one} now.") for one in IN_ORDER] == [[one] for one in IN_ORDER]
    sorted_as_text = sorted(IN_ORDER)
    assert sorted(sorted_as_text, key=version_order) == IN_ORDER


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Latest is v2.9.4.", ["2.9.4"]),
        ("tool-2.10.0.tar.gz (4.5 MB), 14.03.2031, $9.99", ["2.10.0"]),
        ("go1.22.3", ["1.22.3"]),
        ("tool-1.4.2-linux-amd64", ["1.4.2"]),
        ("3.0 Beta 2", ["3.0 Beta 2"]),
        ("Version 12", ["12"]),
        ("1.2.3+build.5", ["1.2.3"]),
        ("12 downloads", []),
    ],
)
def test_what_is_a_version(text, found):
    assert find_versions(text) == found


def test_releases_are_ordered_by_their_numbers():
    chance = random.Random(3)
    for _ in range(500):
        one, other = ([chance.randrange(13) for _ in range(3)] for _ in range(2))
        first, second = (
            version_order(find_versions("Release {}.{}.{} is out".format(*parts))[0]) for parts in (one, other)
        )
        assert (first < second, first == second) == (one < other, one == other)
