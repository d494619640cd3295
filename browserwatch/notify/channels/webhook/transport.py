"""Posts notices as JSON, for programs."""

import asyncio
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from browserwatch.model.alerts import Alert, Notice
from browserwatch.model.values import Value, show
from browserwatch.notify import http, layout, wording
from browserwatch.notify.channels.webhook.settings import Webhook
from browserwatch.notify.message import Message, Receipt
from browserwatch.notify.target import Target

MAX_VALUE = 100_000


async def send(message: Message, webhook: Webhook, target: Target) -> Receipt:
    response = await http.post(webhook.url, await asyncio.to_thread(payload, message), target.address_policy)
    return Receipt(response.text)


def payload(message: Message) -> dict[str, Any]:
    """Returns the JSON to post, in the form that docs/alerts.md describes."""
    return {
        "version": 1,
        "text": layout.subject(message),
        "digest": message.digest,
        "notices": [_notice(notice, message.brief) for notice in message.notices],
    }


def _notice(notice: Notice, brief: bool) -> dict[str, Any]:
    return {
        "id": notice.id,
        "time": _time(notice.at),
        "monitor": notice.monitor,
        "title": notice.title,
        "url": notice.url,
        "labels": notice.labels,
        "alerts": [_alert(alert, notice.at, brief) for alert in notice.alerts],
    }


def _alert(alert: Alert, at: float, brief: bool) -> dict[str, Any]:
    common = {"kind": alert.kind, "text": wording.news(alert, at, quoting=not brief)}
    if alert.kind != "change":
        return common | {
            "error": alert.failure and asdict(alert.failure),
            "failures": alert.failures,
            "failing_since": None if alert.failing_since is None else _time(alert.failing_since),
        }
    # Half a value could be taken for the whole, so one that is too long goes altogether.
    omitted = brief or _too_long(alert.old) or _too_long(alert.new)
    keys = {} if alert.keys is None else {"keys": None if brief or _too_long(list(alert.keys)) else list(alert.keys)}
    return common | {
        "value": alert.value,
        **keys,
        **({"links": alert.links} if alert.links and keys.get("keys") and not _too_long(dict(alert.links)) else {}),
        "conditions": [condition.label for condition in alert.conditions],
        "old": None if omitted else alert.old,
        "new": None if omitted else alert.new,
        "omitted": omitted,
    }


def _too_long(value: Value) -> bool:
    return len(show(value)) > MAX_VALUE


def _time(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%SZ}"
