"""A message as Block Kit, within Slack's limits."""

import json
from html import escape
from itertools import count
from typing import Any

from browserwatch.notify.layout import Layout, Room, Story, lay_out
from browserwatch.notify.message import Message

MAX_BLOCKS, MAX_TEXT = 50, 3000
# Slack refuses blocks of about 13,000 characters in all, though it doesn't document that.
MAX_CHARACTERS = 12_000
_MAX_LINK = 1500

Block = dict[str, Any]


def payload(message: Message) -> dict[str, Any]:
    """Escaping can make text five times as long, so it is laid out in less and less room until it fits."""
    for step in count():
        room = Room(max(1, 6 >> step), 24 >> step, max(2, 16 >> step), max(30, 200 >> step))
        layout = lay_out(message, room)
        blocks = _blocks(layout, with_heading=len(message.notices) > 1 or message.digest)
        if _fits(blocks) or not room.headlines:
            break
    # `text` is what notifications show.
    return {"text": _escaped(layout.subject), "blocks": blocks, "unfurl_links": False, "unfurl_media": False}


def _blocks(layout: Layout, with_heading: bool) -> list[Block]:
    blocks = [_section(_plain(layout.subject))] if with_heading else []
    for story in layout.stories:
        blocks.append(_section(_marked_up(f"*{_link(story)}*  ·  {story.when}")))
        for item in story.items:
            blocks.append(_section(_plain(item.news)))
            if item.diff.lines:
                blocks.append(_section(_marked_up(f"```\n{_escaped(item.diff.text)}\n```")))
            if item.diff.cut:
                blocks.append(_small(_plain(item.diff.cut)))
    blocks += [_small(_marked_up(_link(story)), _plain(story.items[0].news)) for story in layout.headlines]
    return [*blocks, _small(_plain(layout.note))] if layout.note else blocks


def _fits(blocks: list[Block]) -> bool:
    texts = [one["text"] for block in blocks for one in block.get("elements") or [block["text"]]]
    return (
        len(blocks) <= MAX_BLOCKS
        and all(len(text.encode("utf-16-le")) <= 2 * MAX_TEXT for text in texts)
        and len(json.dumps(blocks, ensure_ascii=False).encode()) <= MAX_CHARACTERS
    )


def _link(story: Story) -> str:
    url, title = _escaped(story.url), _escaped(story.title)
    return f"<{url}|{title}>" if len(url) <= _MAX_LINK else title


def _escaped(text: str) -> str:
    return escape(text, quote=False)


def _plain(text: str) -> Block:
    return {"type": "plain_text", "text": _escaped(text), "emoji": False}


def _marked_up(text: str) -> Block:
    """With `verbatim`, Slack looks for no links, channels or mentions of its own accord."""
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _section(text: Block) -> Block:
    return {"type": "section", "text": text}


def _small(*texts: Block) -> Block:
    return {"type": "context", "elements": list(texts)}
