"""The email channel."""

from browserwatch.notify.channels.email.transport import send

__all__ = ["send"]
