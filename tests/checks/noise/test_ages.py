"""An age that has only grown is no change. One that has shrunk is."""

from datetime import timedelta

import pytest
from babel.dates import format_timedelta
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.checks.noise.ages import with_grown_ages
from browserwatch.model.values import same


def is_quiet(old, new, lang="en"):
    return same(with_grown_ages(old, new, lang), new)


@pytest.mark.parametrize(
    ("old", "new", "lang"),
    [
        ("Updated 6 days ago", "Updated 1 week ago", "en"),
        ("45 minutes ago", "an hour ago", "en"),
        ("59 minutes ago", "about 1 hour ago", ""),
        ("just now", "a few seconds ago", "en"),
        ("a few seconds ago", "a minute ago", "en"),
        ("less than a minute ago", "2 mins ago", "en"),
        ("Posted today by the council", "Posted yesterday by the council", "en"),
        ("36 hours ago", "yesterday", "en"),
        ("5 weeks ago", "last month", "en"),
        ("3h ago · $40", "2d ago · $40", "en"),
        ("vor einer Stunde", "vor 3 Stunden", "de-AT"),
        ("gestern", "vorgestern", "de"),
        ("il y a un jour", "il y a environ 2 jours", "fr"),
        ("hace 2 horas", "hace un día", "es"),
        ("2 дня назад", "5 дней назад", "ru"),
        ("更新：3分前", "更新：2時間前", "ja"),
        ("3 days ago", "4 days ago", "de"),
        ("A\n2 hours ago\nB\n3 hours ago", "A\n3 hours ago\nB\n4 hours ago", "en"),
        (["Cook, 2 days ago", "Cook, 3 days ago"], ["Cook, 4 days ago", "Cook, 3 days ago"], "en"),
        ({"Cook": "2 days ago", "Baker, 1 day ago": 5}, {"Cook": "3 days ago", "Baker, 2 days ago": 5}, "en"),
    ],
)
def test_an_age_that_grows_is_no_change(old, new, lang):
    assert is_quiet(old, new, lang)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Updated 3 days ago", "Updated 2 days ago"),
        ("Updated yesterday", "Updated today"),
        ("Updated 2 hours ago", "Updated just now"),
        ("Ships now", "Ships today"),
        ("Ships in 2 days", "Ships in 3 days"),
        ("Delivery: 2 days", "Delivery: 3 days"),
        ("$40, 2 days ago", "$35, 3 days ago"),
        ({"Cook": "3 days ago"}, {"Cook": "1 hour ago"}),
        (3, 4),
    ],
)
def test_anything_else_is_a_change(old, new):
    assert not is_quiet(old, new)


def test_a_real_change_stands_alone_among_ages():
    old, new = "Cook\n2 days ago\nBaker $9, 3 days ago", "Porter\n1 hour ago\nCook\n3 days ago\nBaker $8, 4 days ago"
    assert with_grown_ages(old, new, "en") == "Cook\n3 days ago\nBaker $9, 4 days ago"


@given(
    st.sampled_from(["en", "de", "fr", "es", "it", "pt", "nl", "pl", "cs", "ru", "tr", "ar", "hi", "ja", "ko", "zh"]),
    st.integers(2, 10**8),
    st.floats(1, 50),
)
def test_in_any_language_growing_is_quiet_and_a_fresh_update_is_not(lang, seconds, factor):
    def page(age):
        return f"Rules · {format_timedelta(timedelta(seconds=-age), add_direction=True, locale=lang, threshold=1)} ·"

    assert is_quiet(page(seconds), page(seconds * factor), lang)
    assert not is_quiet(page(seconds * 10), page(seconds), lang)
