"""Says how soon an alert must go."""

from enum import IntEnum

from browserwatch.model.alerts import RECENT_CHECKS, Alert, Notice


class Priority(IntEnum):
    """Which rate limit a notice waits for. The numbers are stored."""

    # `failing` and `recovered`.
    OUTAGE = 0
    # A change of a value that alerts on most checks.
    FREQUENT = 1
    CHANGE = 2
    # A condition that can stay true has just become true.
    URGENT = 3
    # It was due, but the last message had no room for it.
    OVERDUE = 4


def alert_priority(alert: Alert, notice: Notice) -> Priority:
    if alert.kind != "change":
        return Priority.OUTAGE
    if any(condition.traits.lasting for condition in alert.conditions):
        return Priority.URGENT
    is_frequent = notice.alert_counts.get(alert.value or "", 0) > RECENT_CHECKS / 2
    return Priority.FREQUENT if is_frequent else Priority.CHANGE


def notice_priority(notice: Notice) -> Priority:
    """Returns the priority of the notice's most pressing alert."""
    found = {alert_priority(alert, notice) for alert in notice.alerts}
    # A recovery must not wait for the summary of a frequent change that came with it.
    return Priority.CHANGE if found == {Priority.OUTAGE, Priority.FREQUENT} else max(found, default=Priority.OUTAGE)
