"""A made-up alert that looks like a real one, for trying a receiver out."""

from importlib.resources import files
from uuid import uuid4

from browserwatch.model.alerts import Alert, Notice
from browserwatch.model.conditions import Condition
from browserwatch.notify.message import Message

_DETAILS = "Dual-boiler espresso machine\nBrushed steel, 2.5 l tank\n{}\nTwo-year warranty"


def sample(now: float, timezone: str) -> Message:
    """Returns a message with a price drop, a text change and a screenshot."""
    old, new = _DETAILS.format("Ships in 3 weeks from Milan"), _DETAILS.format("Ships tomorrow from Milan")
    alerts = (
        Alert("change", "price", (Condition("below", "400"),), 429.0, 389.0),
        Alert("change", "details", (Condition("change"),), old, f"{new}\nFree milk jug with every order"),
    )
    notice = Notice(uuid4().hex, now, "notify-test", "Espresso (test)", "https://example.com/", alerts, {}, timezone)
    return Message((notice,), {notice.id: files("browserwatch.notify").joinpath("sample.jpg").read_bytes()})
