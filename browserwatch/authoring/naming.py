"""Makes a name for a new monitor from its title or address."""

import re
from collections.abc import Container
from itertools import count
from urllib.parse import unquote, urlsplit

# A long or random part of a path may be secret, and is no help in telling monitors apart.
_MAX_PART = 30
_TOKEN = re.compile(r"(?=[^\W_]*\d)[^\W_]{16}")
_MAX_NAME = 50


def name_for(url: str, taken: Container[str], title: str = "", only_ascii: bool = False) -> str:
    """Returns a name that isn't taken. `https://www.shop.example/p/espresso.html` gives `shop-espresso`."""
    word = re.compile(r"[^\W_]+", re.ASCII if only_ascii else re.UNICODE)
    words = word.findall(title.lower()) or word.findall(_descriptive_parts(url).lower())
    name = "-".join(words)[:_MAX_NAME].rstrip("-") or "page"
    return next(one for number in count(1) if (one := name if number == 1 else f"{name}-{number}") not in taken)


def _descriptive_parts(url: str) -> str:
    parts = urlsplit(url)
    host = (parts.hostname or "").removeprefix("www.").partition(".")[0]
    path = [re.sub(r"\.\w{2,5}$", "", part) for part in unquote(parts.path).split("/")]
    plain = [part for part in path if 0 < len(part) <= _MAX_PART and part != "index" and not _TOKEN.search(part)]
    return " ".join(["" if host.isdigit() else host, *plain[-1:]])
