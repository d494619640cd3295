"""Tells whether another page stands in the watched one's place: a home page, a sign-in form, a queue or a notice."""

from browserwatch.engines.outline import SAME_TEMPLATE, is_same_build
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.places import is_above, is_elsewhere, without_dates
from browserwatch.model.recordings import Recording
from browserwatch.model.text import one_line
from browserwatch.model.values import Values

# Whole-page text that is this many times as long is a page that has opened, such as a shop after "coming soon".
_MUCH_FULLER = 3
# A site's home page shares more of its elements than an unrelated page does, through the cards that both show.
_SAME_AS_HOME = 0.8


def replacement(monitor: Monitor, baseline: Recording, now: Recording, old: Values, new: Values) -> Failure | None:
    """Returns a failure if the page has another address or title or reads like a notice, and is of another build."""
    # The page for a new day has that day in its address, and often in its title.
    compared = map(without_dates, (baseline, now)) if monitor.is_dated else (baseline, now)
    is_notice = now.reads_like_a_wall or (now.reads_like_an_outage and not baseline.reads_like_an_outage)
    if not (baseline.outline and now.outline and (is_elsewhere(*compared) or is_notice)):
        return None
    went_up = is_above(now.url, baseline.url) and is_above(now.url, monitor.url)
    if is_same_build(baseline.outline, now.outline, _SAME_AS_HOME if went_up else SAME_TEMPLATE):
        return None
    if not (went_up or now.reads_like_a_wall) and _has_become_fuller(monitor, old, new):
        return None
    seen = f"It showed {_named(now)}, which is built unlike the baseline's {_named(baseline)}."
    if now.reads_like_a_wall:
        advice = "Check less often, or ask the site for a feed or access."
        return Failure("blocked", f"The site put a bot wall in place of the page. {seen} {advice}")
    if is_notice:
        return Failure("replaced", f"The site put a maintenance or error notice in the page's place. {seen}")
    advice = "If the page has moved, correct `url`."
    return Failure("replaced", f"The site put another page in this one's place. {seen} {advice}")


def _has_become_fuller(monitor: Monitor, old: Values, new: Values) -> bool:
    return any(
        len(str(new[name])) >= _MUCH_FULLER * len(str(old[name]))
        for name, spec in monitor.values.items()
        if spec.is_whole_page and name in old and name in new
    )


def _named(page: Recording) -> str:
    title = f"{one_line(page.title, 80)!r}" if page.title.strip() else "a page with no title"
    return f"{title} at {one_line(page.url.partition('?')[0], 300)}"
