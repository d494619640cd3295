"""`check URL`, which reads pages with no file of monitors and stores nothing."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from browserwatch.model.errors import UserError

if TYPE_CHECKING:
    from browserwatch.config.settings import Config
    from browserwatch.model.state import CheckRecord


def are_addresses(names: list[str]) -> bool:
    """Returns whether `check` was given addresses, which no monitor's name can be mistaken for."""
    found = [bool(re.match(r"https?://", name.strip(), re.IGNORECASE)) for name in names]
    if any(found) and not all(found):
        raise UserError("Give either addresses or monitors' names. Check the others with a second command.")
    return any(found)


def config_for(addresses: list[str]) -> Config:
    """Returns a configuration with a monitor of each page's whole text."""
    from browserwatch.authoring.naming import name_for
    from browserwatch.config.settings import Config, Settings
    from browserwatch.config.submitted import monitor_from
    from browserwatch.model.declared_secrets import secrets_in
    from browserwatch.model.identity import FILE, Identity
    from browserwatch.model.monitor import Monitor
    from browserwatch.model.secrets import Secrets

    monitors: dict[str, Monitor] = {}
    for address in addresses:
        monitor = monitor_from(Identity(FILE, ""), {"url": address}, "UTC", None)
        name = name_for(monitor.url, monitors)
        monitors[name] = monitor.model_copy(update={"name": name})
    return Config(Settings(), monitors, Secrets(secrets_in(monitors)))


def print_pages(records: list[CheckRecord]) -> None:
    """Prints each page's text, and on standard error what was read or why it couldn't be."""
    from browserwatch.cli.common import err
    from browserwatch.model.values import lines

    for record in records:
        reading, state = record.verdict.reading, record.verdict.state
        if state.failure:
            err.print(f"{reading.url} can't be read ({state.failure.reason}): {state.failure.message}")
        else:
            print("\n".join(line for value in reading.values.values() for line in lines(value)), flush=True)
            err.print(f"Read {reading.url} in {state.seconds:.1f}s. Nothing was stored; `browserwatch add` watches it.")
