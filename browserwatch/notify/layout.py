"""Lays a message out for people, within the room that a receiver has. All page text in the result is inert."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote
from zoneinfo import ZoneInfo

from browserwatch.model.alerts import Alert, Notice
from browserwatch.model.text import counted, one_line
from browserwatch.notify import wording
from browserwatch.notify.escaping import inert
from browserwatch.notify.excerpts import Excerpt, excerpt
from browserwatch.notify.message import Message

_MAX_SUBJECT = 200
_TALLIES = {"change": "{}", "failing": "{} failing", "recovered": "{} recovered"}


@dataclass(frozen=True, slots=True)
class Room:
    """How many alerts are told in full, how many more get a headline, and how large a diff may be."""

    in_full: int
    headlines: int
    diff_lines: int
    width: int
    context: int = 1


@dataclass(frozen=True, slots=True)
class Item:
    kind: str
    news: str
    diff: Excerpt


@dataclass(frozen=True, slots=True)
class Story:
    """What one check found."""

    id: str
    title: str
    url: str
    when: str
    items: tuple[Item, ...]


@dataclass(frozen=True, slots=True)
class Layout:
    subject: str
    stories: tuple[Story, ...]
    # Stories of one item each, and no diff.
    headlines: tuple[Story, ...]
    # Says what was left out, if anything was.
    note: str


def lay_out(message: Message, room: Room) -> Layout:
    """This can take a while for a large change, so call it on a thread."""
    told = [(notice, alert) for notice in message.notices for alert in notice.alerts]
    if len(told) > room.in_full:
        # An outage must not crowd out the changes.
        told.sort(key=lambda pair: pair[1].kind != "change")
    in_full, rest = told[: room.in_full], told[room.in_full :]

    def item(notice: Notice, alert: Alert, with_diff: bool) -> Item:
        shown = with_diff and not message.brief and wording.needs_diff(alert)
        lines = excerpt(alert.old, alert.new, room.diff_lines, room.width, room.context) if shown else Excerpt()
        return Item(alert.kind, inert(wording.news(alert, notice.at, quoting=not message.brief)), lines)

    items: dict[str, list[Item]] = {}
    for notice, alert in in_full:
        items.setdefault(notice.id, []).append(item(notice, alert, with_diff=True))
    notes = ["Details are left out, as the full message was refused."] if message.brief else []
    if left_out := len(rest[room.headlines :]):
        notes.append(f"Cut here: {counted(left_out, 'more alert')}. `browserwatch history` lists everything.")
    return Layout(
        subject(message),
        tuple(_story(notice, items[notice.id]) for notice in message.notices if notice.id in items),
        tuple(_story(notice, [item(notice, alert, with_diff=False)]) for notice, alert in rest[: room.headlines]),
        " ".join(notes),
    )


def subject(message: Message) -> str:
    """The news itself if it is one check's, and otherwise a count."""
    first, *others = message.notices
    if others:
        counts = Counter(alert.kind for notice in message.notices for alert in notice.alerts)
        amounts = {kind: counted(count, "change" if kind == "change" else "monitor") for kind, count in counts.items()}
        tally = ", ".join(form.format(amounts[kind]) for kind, form in _TALLIES.items() if kind in amounts)
        titles = list(dict.fromkeys(map(wording.title, message.notices)))
        named = ", ".join(titles[:3]) + (f" and {len(titles) - 3:,} more" if len(titles) > 3 else "")
        text = f"{tally}: {named}"
    else:
        news = "; ".join(wording.news(alert, first.at, quoting=not message.brief) for alert in first.alerts[:5])
        text = f"{wording.title(first)}: {news}"
    line = one_line(f"Digest: {text}" if message.digest else text, _MAX_SUBJECT)
    # A lone check's title is the operator's, and stays as typed so that mail filters can match it.
    head, colon, tail = line.partition(": ")
    return head.replace("=?", inert("=?")) + colon + inert(tail)


def as_text(layout: Layout) -> str:
    blocks = []
    for story in layout.stories:
        told = [part for item in story.items for part in (item.news, item.diff.text, item.diff.cut) if part]
        blocks.append("\n".join([f"{story.title} ({story.when})", *told, story.url]))
    blocks.append("\n".join(f"{story.title}: {story.items[0].news}" for story in layout.headlines))
    return "\n\n".join(filter(None, [*blocks, layout.note]))


def _story(notice: Notice, items: list[Item]) -> Story:
    moment = datetime.fromtimestamp(notice.at, ZoneInfo(notice.timezone))
    # Nothing that could end a link is left in the address.
    url = quote(notice.url, safe="%/:?#[]@!$&'()*+,;=")
    return Story(notice.id, wording.title(notice), url, f"{moment.day} {moment:%b %Y, %H:%M %Z}", tuple(items))
