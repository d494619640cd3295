"""Shows how an alert would read, without sending it."""

from collections.abc import Iterable
from dataclasses import dataclass

from browserwatch.notify.layout import LayoutLimits, as_text, lay_out
from browserwatch.notify.message import Message
from browserwatch.notify.sending import addressed
from browserwatch.notify.target import Target

_LIMITS = LayoutLimits(in_full=1, headlines=16, diff_lines=16, width=200)


@dataclass(frozen=True, slots=True)
class Preview:
    """A message as plain text, and why its template was not used, if it failed."""

    text: str
    warning: str


def preview(message: Message) -> Preview:
    layout = lay_out(message, _LIMITS)
    return Preview(as_text(layout), layout.warning)


def previews(message: Message, targets: Iterable[Target]) -> list[Preview]:
    """Returns each different wording that these receivers would get. With none, it is the message's own."""
    return list(dict.fromkeys(map(preview, [addressed(message, target) for target in targets] or [message])))
