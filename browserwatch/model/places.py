"""Compares where two readings of a page ended up."""

import re
from dataclasses import replace
from functools import lru_cache
from urllib.parse import urlsplit

from browserwatch.model.recordings import Recording
from browserwatch.model.request_keys import without_numbers


def is_elsewhere(baseline: Recording, now: Recording) -> bool:
    """Returns whether the page has another address or title. A query, or a count in the title, makes no difference."""
    titles = [without_numbers(one.title).split() for one in (baseline, now)]
    return _place(baseline.url) != _place(now.url) or titles[0] != titles[1]


def without_dates(page: Recording) -> Recording:
    """Returns the recording without the numbers, months and weekdays in its address and title."""
    words = _calendar_words(page.lang.replace("_", "-").partition("-")[0].lower()) | _calendar_words("en")

    def strip(text: str) -> str:
        return re.sub(r"\d+(?:st|nd|rd|th)?|[^\W\d_]+", lambda one: "" if is_date(one[0]) else one[0], text)

    def is_date(word: str) -> bool:
        return word[0].isdigit() or word.casefold() in words

    parts = urlsplit(page.url)
    url = parts._replace(path=strip(parts.path), fragment=strip(parts.fragment)).geturl()
    return replace(page, url=url, title=strip(page.title))


@lru_cache(maxsize=100)
def _calendar_words(language: str) -> frozenset[str]:
    from babel import Locale, UnknownLocaleError  # slow to import, and rarely needed

    try:
        locale = Locale.parse(language)
    except (UnknownLocaleError, ValueError):
        return frozenset()
    return frozenset(
        word
        for names in (locale.months, locale.days)
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for name in names[context][width].values()
        for word in re.findall(r"[^\W\d_]+", name.casefold())
    )


def is_above(url: str, other: str) -> bool:
    """Returns whether `url` is a home page or a section that `other` lies in."""
    (host, path, _), (other_host, other_path, _) = _place(url), _place(other)
    return host == other_host and other_path.startswith(f"{path}/")


def _place(url: str) -> tuple[str, ...]:
    parts = urlsplit(url)
    route = parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!")) else ""
    return parts.netloc.removeprefix("www."), parts.path.rstrip("/"), route
