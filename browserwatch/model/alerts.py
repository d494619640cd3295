"""Alerts, and the notice that carries one check's alerts to receivers."""

from dataclasses import dataclass, field
from typing import Literal

from browserwatch.model.conditions import Condition
from browserwatch.model.errors import Failure
from browserwatch.model.units import Units
from browserwatch.model.values import Value


@dataclass(frozen=True, slots=True)
class Alert:
    """One piece of news: a value's conditions fired, or the monitor began to fail or recovered."""

    kind: Literal["change", "failing", "recovered"]
    # For `change`: the value's name, and the conditions that fired.
    value: str | None = None
    conditions: tuple[Condition, ...] = ()
    # `old` equals `new` when a condition came true with no change, as on a first reading.
    old: Value = None
    new: Value = None
    # What the number was at its last alert, when `moves_by` fired.
    moved_from: float | None = None
    # The units of the numbers in `old` and `new`.
    units: Units = field(default_factory=dict)
    # For `failing` and `recovered`: the latest failure, how many came in a row, and when they began.
    failure: Failure | None = None
    failures: int = 0
    failing_since: float | None = None

    @property
    def is_about_the_service(self) -> bool:
        """Whether it is browserwatch itself that stopped or resumed, in which case no check has failed."""
        return self.failure is not None and self.failure.reason == "storage" and self.failures == 0


@dataclass(frozen=True, slots=True)
class Notice:
    """The alerts of one check, with all that a message needs. Secrets are already masked."""

    id: str
    at: float
    monitor: str
    title: str
    url: str
    alerts: tuple[Alert, ...]
    labels: dict[str, str] = field(default_factory=dict)
    timezone: str = "UTC"
