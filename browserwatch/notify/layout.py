"""Lays a message out for people, within a receiver's limits. Links and mentions in page text are broken."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote
from zoneinfo import ZoneInfo

from browserwatch.model.alerts import Alert, Notice
from browserwatch.model.text import counted, one_line
from browserwatch.notify import wording
from browserwatch.notify.escaping import break_links
from browserwatch.notify.excerpts import Excerpt, excerpt
from browserwatch.notify.message import Message

_MAX_SUBJECT = 200
_COUNT_FORMATS = {"change": "{}", "failing": "{} failing", "recovered": "{} recovered"}


@dataclass(frozen=True, slots=True)
class LayoutLimits:
    """How many alerts are shown in full, how many more get a headline, and how large a diff may be."""

    in_full: int
    headlines: int
    diff_lines: int
    width: int
    context: int = 1


@dataclass(frozen=True, slots=True)
class AlertView:
    """One alert, as it is shown."""

    kind: str
    news: str
    diff: Excerpt


@dataclass(frozen=True, slots=True)
class NoticeView:
    """One check's alerts, as they are shown."""

    id: str
    title: str
    url: str
    when: str
    items: tuple[AlertView, ...]


@dataclass(frozen=True, slots=True)
class Layout:
    """A message, ready for a channel to put in its own format."""

    subject: str
    notices: tuple[NoticeView, ...]
    # The alerts that did not fit in full, each by itself and with no diff.
    headlines: tuple[NoticeView, ...]
    # Says what was left out, if anything was.
    note: str


def lay_out(message: Message, limits: LayoutLimits) -> Layout:
    """Chooses what the message shows. This can take a while for a large change, so call it on a thread."""
    alerts = [(notice, alert) for notice in message.notices for alert in notice.alerts]
    if len(alerts) > limits.in_full:
        # An outage must not crowd out the changes.
        alerts.sort(key=lambda pair: pair[1].kind != "change")
    in_full, rest = alerts[: limits.in_full], alerts[limits.in_full :]

    def item(notice: Notice, alert: Alert, with_diff: bool) -> AlertView:
        shown = with_diff and not message.brief and wording.needs_diff(alert)
        lines = excerpt(*alert.fired_part, limits.diff_lines, limits.width, limits.context) if shown else Excerpt()
        return AlertView(alert.kind, break_links(wording.news(alert, notice.at, quoting=not message.brief)), lines)

    items: dict[str, list[AlertView]] = {}
    for notice, alert in in_full:
        items.setdefault(notice.id, []).append(item(notice, alert, with_diff=True))
    notes = ["Details are left out, as the full message was refused."] if message.brief else []
    if left_out := len(rest[limits.headlines :]):
        notes.append(f"Cut here: {counted(left_out, 'more alert')}. `browserwatch history` lists everything.")
    return Layout(
        subject(message),
        tuple(_notice_view(notice, items[notice.id]) for notice in message.notices if notice.id in items),
        tuple(
            _notice_view(notice, [item(notice, alert, with_diff=False)]) for notice, alert in rest[: limits.headlines]
        ),
        " ".join(notes),
    )


def subject(message: Message) -> str:
    """Returns the news itself for one check, and a count of alerts for several."""
    first, *others = message.notices
    if others:
        counts = Counter(alert.kind for notice in message.notices for alert in notice.alerts)
        amounts = {kind: counted(count, "change" if kind == "change" else "monitor") for kind, count in counts.items()}
        tally = ", ".join(form.format(amounts[kind]) for kind, form in _COUNT_FORMATS.items() if kind in amounts)
        titles = list(dict.fromkeys(map(wording.title, message.notices)))
        named = ", ".join(titles[:3]) + (f" and {len(titles) - 3:,} more" if len(titles) > 3 else "")
        text = f"{tally}: {named}"
    else:
        news = "; ".join(wording.news(alert, first.at, quoting=not message.brief) for alert in first.alerts[:5])
        text = f"{wording.title(first)}: {news}"
    line = one_line(f"Digest: {text}" if message.digest else text, _MAX_SUBJECT)
    # A lone check's title is the operator's, and stays as typed so that mail filters can match it.
    head, colon, tail = line.partition(": ")
    return head.replace("=?", break_links("=?")) + colon + break_links(tail)


def as_text(layout: Layout) -> str:
    """Returns the layout as plain text."""
    blocks = []
    for view in layout.notices:
        parts = [part for item in view.items for part in (item.news, item.diff.text, item.diff.cut) if part]
        blocks.append("\n".join([f"{view.title} ({view.when})", *parts, view.url]))
    blocks.append("\n".join(f"{view.title}: {view.items[0].news}" for view in layout.headlines))
    return "\n\n".join(filter(None, [*blocks, layout.note]))


def _notice_view(notice: Notice, items: list[AlertView]) -> NoticeView:
    moment = datetime.fromtimestamp(notice.at, ZoneInfo(notice.timezone))
    # Nothing that could end a link is left in the address.
    url = quote(notice.url, safe="%/:?#[]@!$&'()*+,;=")
    return NoticeView(notice.id, wording.title(notice), url, f"{moment.day} {moment:%b %Y, %H:%M %Z}", tuple(items))
