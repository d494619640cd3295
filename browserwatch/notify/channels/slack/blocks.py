"""Formats a message as Block Kit, within Slack's limits."""

import json
from html import escape
from itertools import count
from typing import Any

from browserwatch.notify.layout import Layout, LayoutLimits, NoticeView, lay_out
from browserwatch.notify.message import Message

MAX_BLOCKS, MAX_TEXT = 50, 3000
# Slack refuses blocks of about 13,000 characters in all, though it doesn't document that.
MAX_CHARACTERS = 12_000
_MAX_LINK = 1500

Block = dict[str, Any]


def payload(message: Message) -> dict[str, Any]:
    """Returns the JSON to post. Escaping can make text five times as long, so the limits are halved until it fits."""
    for step in count():
        limits = LayoutLimits(max(1, 6 >> step), 24 >> step, max(2, 16 >> step), max(30, 200 >> step))
        layout = lay_out(message, limits)
        blocks = _blocks(layout, with_heading=len(message.notices) > 1 or message.digest)
        if _fits(blocks) or not limits.headlines:
            break
    # `text` is what notifications show.
    return {"text": _escaped(layout.subject), "blocks": blocks, "unfurl_links": False, "unfurl_media": False}


def _blocks(layout: Layout, with_heading: bool) -> list[Block]:
    blocks = [_section(_plain(layout.subject))] if with_heading else []
    for view in layout.notices:
        blocks.append(_section(_mrkdwn(f"*{_link(view)}*  ·  {view.when}")))
        for item in view.items:
            blocks.append(_section(_plain(item.news)))
            if item.diff.lines:
                blocks.append(_section(_mrkdwn(f"```\n{_escaped(item.diff.text)}\n```")))
            if item.diff.cut:
                blocks.append(_context(_plain(item.diff.cut)))
    blocks += [_context(_mrkdwn(_link(view)), _plain(view.items[0].news)) for view in layout.headlines]
    return [*blocks, _context(_plain(layout.note))] if layout.note else blocks


def _fits(blocks: list[Block]) -> bool:
    texts = [one["text"] for block in blocks for one in block.get("elements") or [block["text"]]]
    return (
        len(blocks) <= MAX_BLOCKS
        and all(len(text.encode("utf-16-le")) <= 2 * MAX_TEXT for text in texts)
        and len(json.dumps(blocks, ensure_ascii=False).encode()) <= MAX_CHARACTERS
    )


def _link(view: NoticeView) -> str:
    url, title = _escaped(view.url), _escaped(view.title)
    return f"<{url}|{title}>" if 0 < len(url) <= _MAX_LINK else title


def _escaped(text: str) -> str:
    return escape(text, quote=False)


def _plain(text: str) -> Block:
    return {"type": "plain_text", "text": _escaped(text), "emoji": False}


def _mrkdwn(text: str) -> Block:
    """Returns formatted text. With `verbatim`, Slack looks for no links, channels or mentions by itself."""
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _section(text: Block) -> Block:
    return {"type": "section", "text": text}


def _context(*texts: Block) -> Block:
    return {"type": "context", "elements": list(texts)}
