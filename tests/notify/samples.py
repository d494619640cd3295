"""Notices and receivers for the tests of alerts and delivery."""

from itertools import count
from typing import Any

from hypothesis import strategies as st

from browserwatch.model.alerts import Alert, Notice
from browserwatch.model.conditions import Condition, parse_condition
from browserwatch.model.errors import Failure
from browserwatch.notify import sending
from browserwatch.notify.channels.email.settings import Smtp
from browserwatch.notify.message import Message, Receipt
from browserwatch.notify.receivers import Receiver
from browserwatch.notify.target import Target

# Friday 15 January 2027, 08:00 UTC.
START = 1_800_000_000.0
PRICE_DROP = Alert("change", "price", (Condition("change"),), 429.0, 389.0)
FAILING = Alert("failing", failure=Failure("network", "No route to the host."), failures=3, failing_since=0.0)
HOSTILE = ["<!channel>", "<@U123>", "@everyone", "https://evil.example/x", "<title>", "```", "&", "[a](b)", "😀", "語"]
page_text = st.lists(st.sampled_from([*HOSTILE, " ", "\n", "word", "=?utf-8?q?=0A?="]), max_size=60).map("".join)
_ids = count(1)


def notice(*alerts: Alert, **changes: Any) -> Notice:
    fields = {"at": START, "monitor": "espresso", "title": "Espresso", "url": "https://shop.example/espresso"}
    return Notice(id=f"notice-{next(_ids)}", alerts=alerts or (PRICE_DROP,), **fields | changes)


def change(old: Any, new: Any, *conditions: str) -> Alert:
    return Alert("change", "text", tuple(map(parse_condition, conditions)), old, new)


def message(*alerts: Alert, **changes: Any) -> Message:
    return Message((notice(*alerts, **changes),))


async def send(receiver: dict[str, Any], what: Message | None = None, smtp: dict[str, Any] | None = None) -> Receipt:
    target = Target(Receiver.model_validate(receiver), Smtp.model_validate(smtp) if smtp else None)
    return await sending.send(what or message(), target)
