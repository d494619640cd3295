"""A name for a new monitor, from its address."""

import re
from collections.abc import Container
from itertools import count
from urllib.parse import unquote, urlsplit

# A long or random part may be secret, and is no help in telling monitors apart.
_LONGEST_PART = 30
_TOKEN = re.compile(r"(?=[^\W_]*\d)[^\W_]{16}")


def name_for(url: str, taken: Container[str]) -> str:
    """`https://www.shop.example/p/espresso.html` gives `shop-espresso`."""
    parts = urlsplit(url)
    host = (parts.hostname or "").removeprefix("www.").partition(".")[0]
    path = [re.sub(r"\.\w{2,5}$", "", part) for part in unquote(parts.path).split("/")]
    last = [part for part in path if 0 < len(part) <= _LONGEST_PART and part != "index" and not _TOKEN.search(part)][
        -1:
    ]
    name = "-".join(re.findall(r"[^\W_]+", " ".join([host * (not host.isdigit()), *last]).lower())) or "page"
    return next(one for number in count(1) if (one := name if number == 1 else f"{name}-{number}") not in taken)
