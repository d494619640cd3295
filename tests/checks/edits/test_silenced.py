import pytest

from browserwatch.checks.edits.silenced import is_part_of, without_silenced


@pytest.mark.parametrize(
    ("old", "new", "watched", "expected"),
    [
        ("Price 10 at 9:00", "Price 10 at 9:15", "Price 10", "Price 10 at 9:15"),
        ("Price 10 at 9:00", "Price 12 at 9:15", "Price 12", "Price 10 at 9:15"),
        ("Top\nBuy a red hat\nEnd", "Top\nCheap flights\nEnd", "Top\nEnd", "Top\nCheap flights\nEnd"),
        ("Top\nAd one\nAd two\nAd three", "Top\nAd one\nAd three", "Top", "Top\nAd one\nAd three"),
        ("Top\nSale\nEnd\n9:00", "Top\nEnd\n9:15", "Top\nEnd", "Top\nSale\nEnd\n9:15"),
        ("9:00\nTop", "9:15\nTop\nSale", "Top\nSale", "9:15\nTop"),
        ("Costs 1,299.00\n9:00", "Costs 1,199.00\n9:15", "1199", "Costs 1,299.00\n9:15"),
        ("12 in stock\nViews 11", "12 in stock\nViews 12", "12 in stock", "12 in stock\nViews 12"),
    ],
)
def test_only_differences_in_watched_text_remain(old, new, watched, expected):
    assert without_silenced(old, new, [watched]) == expected


def test_a_number_is_part_of_the_text_that_it_was_read_from():
    assert [is_part_of(part, "Now $1,299.00") for part in ("1299", "1199", "")] == [True, False, False]
