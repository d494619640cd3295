"""Tells a page's content from what servers send in its place: errors and bot walls."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from http import HTTPStatus

from browserwatch.model.errors import Failure
from browserwatch.model.retry_after import with_pause
from browserwatch.model.text import one_line

_WALL_TITLE = re.compile(
    r"just a moment\W*|attention required!?.*|access (to this page has been )?denied|pardon our interruption"
    r"|are you a (ro)?bot\?|are you (a )?human\?|robot (check|or human\?)|human verification|bot verification"
    r"|ddos-guard|vercel security checkpoint|making sure you're not a bot!|checking your browser.*",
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
_WALL_HEADERS = {"cf-mitigated": "challenge", "x-amzn-waf-action": "c", "x-vercel-mitigated": "challenge"}
# Stock error pages that proxies and frameworks serve with status 200.
_ERROR_TITLE = re.compile(
    r"(error )?(40[034]|429|50[0234])\W+(bad |forbidden|(page )?not found|too many|internal|service|gateway).*"
    r"|bad gateway|internal server error|service (temporarily )?unavailable|gateway time-?out",
    re.IGNORECASE,
)
_ERROR_TEXT = re.compile(r"\s*(application error: a (client|server)-side exception|unexpected application error)", re.I)
# A wall says little. A longer page that uses the same words is writing about them.
_WALL_LENGTH, _WALL_LENGTH_WITH_TITLE = 600, 2000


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


def page_failure(
    status: int, headers: Mapping[str, str], summary: PageSummary, accepted: tuple[int, ...]
) -> Failure | None:
    """Why this answer is not the page. Header names are in lower case."""
    refused = status >= 300 and status not in accepted
    text = summary.text if summary.text is not None else "." * _WALL_LENGTH_WITH_TITLE
    title, is_short = one_line(summary.title), len(text) < _WALL_LENGTH
    if (
        any(headers.get(name, "").startswith(value) for name, value in _WALL_HEADERS.items())
        or (_WALL_TITLE.fullmatch(title) and (refused or len(text) < _WALL_LENGTH_WITH_TITLE))
        or ((is_short or refused) and (summary.has_challenge or _WALL_TEXT.search(one_line(text).replace("’", "'"))))
    ):
        said = (
            "The site showed a bot wall in place of the page. Check less often, or ask the site for a feed or access."
        )
        return with_pause(Failure("blocked", said), status, headers)
    if refused:
        said = f"The server answered {status_name(status)}. {_advice(status)}"
        return with_pause(Failure("http_status", said), status, headers)
    if is_short and not accepted and (_ERROR_TITLE.fullmatch(title) or _ERROR_TEXT.match(text)):
        return Failure("http_status", f"The site showed an error page. To read it, set `accept_status: {status}`.")
    return None


def status_name(status: int) -> str:
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)


def _advice(status: int) -> str:
    if status in (401, 403):
        return "If the page needs an account, set `login`, `basic_auth` or `headers`."
    if status == 429:
        return "Check it less often."
    if status >= 500:
        return "The site is in trouble; the next check will try again."
    return f"Check `url`, or set `accept_status: {status}` to read such answers."


def with_evidence(failure: Failure, status: int | None, summary: PageSummary) -> Failure:
    """Adds where the reading ended up."""
    seen = [f"status {status}"] if status else []
    seen += [f"title {one_line(summary.title, 80)!r}"] if summary.title.strip() else []
    return replace(failure, message=f"{failure.message} ({', '.join([*seen, one_line(summary.url, 2000)])})")
