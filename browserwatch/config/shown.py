"""Monitors and receivers as users would write them."""

from browserwatch.config import emitting
from browserwatch.config.submitted import Written
from browserwatch.model.durations import format_duration, parse_duration
from browserwatch.model.monitor import INTERNAL_KEYS, Monitor
from browserwatch.notify.receivers import Receiver


def monitor_settings(monitor: Monitor, timezone: str) -> Written:
    """The keys that were given, each in its long form. `timezone` is the one that goes without saying."""
    written = monitor.model_dump(
        mode="json", by_alias=True, exclude_unset=True, exclude_none=True, exclude=set(INTERNAL_KEYS)
    )
    if written.get("timezone") == timezone:
        del written["timezone"]
    for key in written.keys() & {"every", "timeout"}:
        written[key] = _duration(written[key])
    for name, spec in written.get("values", {}).items():
        if "alert" in spec:
            spec["alert"] = [{one.kind: one.operand} if one.operand else one.kind for one in monitor.values[name].alert]
    return written


def receiver_settings(receiver: Receiver) -> Written:
    written = receiver.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    if isinstance(receiver.digest, float):
        written["digest"] = _duration(receiver.digest)
    return written


def _duration(seconds: float) -> str | float:
    brief = format_duration(max(seconds, 1))
    return brief if parse_duration(brief) == seconds else seconds


def as_yaml(written: Written) -> str:
    """For the web, where `${` is plain text."""
    return "".join(f"{line}\n" for line in emitting.pairs(emitting.verbatim(written)))


def yaml_to_paste(name: str, written: Written) -> str:
    """For monitors.yaml."""
    return "\n".join(emitting.section("monitors", {name: written})) + "\n"
