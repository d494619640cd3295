"""Turns validated monitors and receivers back into settings, as users would write them."""

from browserwatch.config import emitting
from browserwatch.config.submitted import Written
from browserwatch.model.durations import format_duration, parse_duration
from browserwatch.model.monitor import INTERNAL_KEYS, Monitor
from browserwatch.model.value_spec import ValueSpec
from browserwatch.notify.receivers import Receiver


def monitor_settings(monitor: Monitor, timezone: str) -> Written:
    """Returns the keys that were given, in their long forms. The time zone is left out if it equals `timezone`."""
    written = monitor.model_dump(
        mode="json", by_alias=True, exclude_unset=True, exclude_none=True, exclude=set(INTERNAL_KEYS)
    )
    written.get("for_each", {}).pop("csv_rows", None)
    if written.get("timezone") == timezone:
        del written["timezone"]
    for key in written.keys() & {"every", "timeout"}:
        written[key] = _duration(written[key])
    for name, spec in written.get("values", {}).items():
        _write_conditions(spec, monitor.values[name])
    return written


def _write_conditions(written: Written, spec: ValueSpec) -> None:
    if "alert" in written:
        written["alert"] = [condition.written for condition in spec.alert]
    for name, field in spec.fields.items():
        _write_conditions(written["fields"][name], field)


def receiver_settings(receiver: Receiver) -> Written:
    """Returns the keys that were given."""
    written = receiver.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    if isinstance(receiver.digest, float):
        written["digest"] = _duration(receiver.digest)
    return written


def _duration(seconds: float) -> str | float:
    """Returns a duration such as `1h30m`, or the seconds if that form would round them."""
    brief = format_duration(max(seconds, 1))
    return brief if parse_duration(brief) == seconds else seconds


def as_yaml(written: Written) -> str:
    """Returns YAML for the web editor, where `${` is plain text."""
    return "".join(f"{line}\n" for line in emitting.pairs(emitting.verbatim(written)))


def yaml_to_paste(name: str, written: Written) -> str:
    """Returns a `monitors:` section for monitors.yaml, where `${` must be escaped."""
    return "\n".join(emitting.section("monitors", {name: written})) + "\n"
