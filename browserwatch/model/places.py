"""Compares where two readings of a page ended up."""

from urllib.parse import urlsplit

from browserwatch.model.recordings import Recording
from browserwatch.model.request_keys import without_numbers


def is_elsewhere(baseline: Recording, now: Recording) -> bool:
    """Returns whether the page has another address or title. A query, or a count in the title, makes no difference."""
    titles = [without_numbers(one.title).split() for one in (baseline, now)]
    return _place(baseline.url) != _place(now.url) or titles[0] != titles[1]


def is_above(url: str, other: str) -> bool:
    """Returns whether `url` is a home page or a section that `other` lies in."""
    (host, path, _), (other_host, other_path, _) = _place(url), _place(other)
    return host == other_host and other_path.startswith(f"{path}/")


def _place(url: str) -> tuple[str, ...]:
    parts = urlsplit(url)
    route = parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!")) else ""
    return parts.netloc.removeprefix("www."), parts.path.rstrip("/"), route
