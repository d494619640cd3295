"""The Slack channel."""

from browserwatch.notify.channels.slack.transport import send

__all__ = ["send"]
