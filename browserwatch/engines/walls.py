"""Recognises the errors and bot walls that a single answer gives away by its status, headers or build.

Any other page in the watched one's place is found by comparing it with the baseline, in checks/replaced.py. Phrases
only prompt that comparison, and name such a page as a wall.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from browserwatch.model.errors import MISSES, Failure
from browserwatch.model.retry_after import with_pause
from browserwatch.model.statuses import status_name
from browserwatch.model.text import one_line

# The whole titles of vendors' stock pages. With no baseline yet, these are all that there is to go by.
_VENDOR_TITLE = re.compile(
    r"just a moment\.\.\.|attention required! \| cloudflare|pardon our interruption|ddos-guard"
    r"|vercel security checkpoint|access to this page has been denied\.?|making sure you're not a bot!",
    re.IGNORECASE,
)
_WALL_TITLE = re.compile(
    r"just a moment\W*|attention required!?.*|access denied|are you (a )?((ro)?bot|human)\?|robot (check|or human\?)"
    r"|(human|bot) verification|checking your browser.*",
    re.IGNORECASE,
)
_WALL_TEXT = re.compile(
    r"checking (if the site connection is secure|your browser before)"
    r"|(verify(ing)?|confirm|prove) (that )?you('re| are) (a |not a )?(human|(ro)?bot)"
    r"|enable javascript and cookies to continue|unusual traffic from your|incapsula incident id"
    r"|(complete|solve) the (security check|captcha)|made us think you were a bot|are you a (ro)?bot\?"
    r"|make sure (that )?you('re| are) not a (ro)?bot|ddos protection by|access denied.{0,200}reference ?#"
    r"|the requested url was rejected\. please consult|sorry, you have been blocked",
    re.IGNORECASE,
)
_BLOCKED = "The site showed a bot wall in place of the page. Check less often, or ask the site for a feed or access."
_WALL_HEADERS = {"cf-mitigated": "challenge", "x-amzn-waf-action": "c", "x-vercel-mitigated": "challenge"}
# Stock error pages that proxies and frameworks serve with status 200.
_ERROR_TITLE = re.compile(
    r"(error )?(40[034]|429|50[0234])\W+(bad (request|gateway)|forbidden|(page )?not found|too many requests"
    r"|internal server error|service (temporarily )?unavailable|gateway time-?out)"
    r"|bad gateway|internal server error|service (temporarily )?unavailable|gateway time-?out",
    re.IGNORECASE,
)
_ERROR_TEXT = re.compile(r"\s*(application error: a (client|server)-side exception|unexpected application error)", re.I)
_OUTAGE_TEXT = re.compile(
    r"(down|closed|offline) for( \w+)? maintenance|(under(going)?|scheduled|planned|performing( some)?) maintenance"
    r"|maintenance (mode|in progress|en cours)|be (right )?back (soon|shortly)|be right back|something went wrong"
    r"|(site|service) is (temporarily|currently) unavailable|wartungs(arbeiten|modus)|en (maintenance|mantenimiento)"
    r"|in manutenzione|em manutenção|in onderhoud|onderhoudswerkzaamheden|prace serwisowe|przerwa techniczna"
    r"|технические работы|メンテナンス中|维护中|維護中|점검 중",
    re.IGNORECASE,
)
# A wall says little. A longer page that uses the same words is writing about them.
_MAX_WALL_LENGTH, _MAX_STOCK_PAGE_LENGTH = 600, 400


@dataclass(frozen=True, slots=True)
class PageSummary:
    """What a page shows at a glance."""

    url: str
    title: str = ""
    # The start of its text, or None for a page too big to be a wall.
    text: str | None = None
    has_challenge: bool = False
    asks_password: bool = False
    is_blank: bool = False
    lang: str = ""
    # The nodes by which it says that it is busy.
    busy: Sequence[str] = ()


def page_failure(
    status: int, headers: Mapping[str, str], summary: PageSummary, accepted: tuple[int, ...]
) -> Failure | None:
    """Returns why this answer is not the page, if it is not. Header names are in lower case."""
    refused = status >= 300 and status not in accepted
    title, text = one_line(summary.title), summary.text or ""
    is_stock = summary.text is not None and len(text) < _MAX_STOCK_PAGE_LENGTH
    if (
        any(headers.get(name, "").startswith(value) for name, value in _WALL_HEADERS.items())
        or (summary.has_challenge and (refused or len(text) < _MAX_WALL_LENGTH))
        or (is_stock and _VENDOR_TITLE.fullmatch(title))
        or (refused and _has_wall_phrase(summary))
    ):
        return with_pause(Failure("blocked", _BLOCKED), status, headers)
    if refused:
        said = f"The server answered {status_name(status)}. {_advice(status)}"
        return with_pause(Failure("http_status", said), status, headers)
    if is_stock and not accepted and (_ERROR_TITLE.fullmatch(title) or _ERROR_TEXT.match(text)):
        return Failure("http_status", f"The site showed an error page. To read it, set `accept_status: {status}`.")
    return None


def reads_like_a_wall(summary: PageSummary) -> bool:
    """Returns whether the page is short and worded like a bot wall. A note about walls may be too."""
    return summary.text is not None and len(summary.text) < _MAX_WALL_LENGTH and _has_wall_phrase(summary)


def reads_like_an_outage(summary: PageSummary) -> bool:
    """Returns whether the page is short and worded like a maintenance or error notice. A status page may be too."""
    text = summary.text
    return text is not None and len(text) < _MAX_WALL_LENGTH and bool(_OUTAGE_TEXT.search(one_line(text)))


def _has_wall_phrase(summary: PageSummary) -> bool:
    title, text = one_line(summary.title), one_line(summary.text or "").replace("’", "'")
    return bool(_VENDOR_TITLE.fullmatch(title) or _WALL_TITLE.fullmatch(title) or _WALL_TEXT.search(text))


def _advice(status: int) -> str:
    if status in (401, 403):
        return "If the page needs an account, set `login`, `basic_auth` or `headers`."
    if status == 429:
        return "Check it less often."
    if status >= 500:
        return "The site is in trouble; the next check will try again."
    return f"Check `url`, or set `accept_status: {status}` to read such answers."


def with_evidence(failure: Failure, status: int | None, summary: PageSummary) -> Failure:
    """Returns the failure with where the reading ended up. A value missing from a wall is blamed on the wall."""
    if failure.reason in MISSES and reads_like_a_wall(summary):
        failure = Failure("blocked", f"{_BLOCKED} {failure.message}")
    seen = [f"status {status}"] if status else []
    seen += [f"title {one_line(summary.title, 80)!r}"] if summary.title.strip() else []
    return replace(failure, message=f"{failure.message} ({', '.join([*seen, one_line(summary.url, 2000)])})")
