"""The registry of channels. A channel is all the code for one kind of receiver, in one package."""

from collections.abc import Mapping
from typing import Any

from browserwatch.notify.channels.apprise import AppriseChannel
from browserwatch.notify.channels.channel import Channel
from browserwatch.notify.channels.email import EmailChannel
from browserwatch.notify.channels.slack import SlackChannel
from browserwatch.notify.channels.webhook import WebhookChannel

_REGISTERED: tuple[Channel[Any], ...] = (
    SlackChannel(),
    EmailChannel(),
    WebhookChannel(),
    AppriseChannel(),
)
CHANNELS: Mapping[str, Channel[Any]] = {channel.kind: channel for channel in _REGISTERED}
