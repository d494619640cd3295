"""Checks a list of monitors once, within the limits for each host."""

import asyncio
from collections.abc import Callable

from browserwatch.checks.checker import Checker, groups
from browserwatch.model.monitor import Monitor
from browserwatch.model.state import CheckRecord
from browserwatch.scheduling.host_limits import HostLimits

# How long a pass waits for a server that has asked for fewer requests.
_MAX_BACKOFF_SECONDS = 120


async def check_all(
    checker: Checker,
    host_limits: HostLimits,
    monitors: list[Monitor],
    report: Callable[[CheckRecord], None],
    accept: bool = False,
) -> None:
    """Calls `report` with each monitor's record as soon as its check has ended."""

    async def check_group(group: list[Monitor]) -> None:
        async with host_limits.slot(group[0], 0, _MAX_BACKOFF_SECONDS) as failure:
            records = await checker.check(group, failure, accept)
            host_limits.record_result(group[0], records[0].verdict.state)
        for record in records:
            report(record)

    try:
        async with asyncio.TaskGroup() as tasks:
            for group in groups(monitors):
                tasks.create_task(check_group(group))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
