"""Checks the monitors that a command names, in stages, so that each `for_each` follows its source within one pass."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from browserwatch.checks.checker import Checker
from browserwatch.checks.sources.follower import Follower
from browserwatch.config.selection import matching, possible_parents, select
from browserwatch.config.settings import Config
from browserwatch.model.children import linked_parents
from browserwatch.model.monitor import Monitor
from browserwatch.model.pauses import Pause, Pauses
from browserwatch.model.state import CheckRecord, PriorState
from browserwatch.scheduling.host_limits import HostLimits
from browserwatch.scheduling.single_pass import check_all


class StagedPass:
    """One run of `check`."""

    def __init__(
        self, written: Config, patterns: Sequence[str], follower: Follower, pauses: Pauses, stores: bool
    ) -> None:
        self._pauses, self._stores = pauses, stores
        # The monitors that were named in full, and left out because they are paused.
        self.left_out: dict[str, Pause] = {}
        self._written, self._patterns, self._follower = written, patterns, follower

    async def run(
        self,
        checker: Checker,
        host_limits: HostLimits,
        on_planned: Callable[[int], None],
        report: Callable[[CheckRecord], None],
        accept: bool = False,
    ) -> list[str]:
        """Returns the names of all monitors, in their order. `on_planned` is told how many more checks are to come.

        1. Check the sitemaps, and the monitors whose links are followed.
        2. Check the parents that follow those links.
        3. Make the children from what the sources now list, and check them with all other monitors.
        """
        await self._follower.refresh(self._written)
        config = checker.config = self._follower.expand(self._written)
        parents = self._sources_to_read(config)
        by_listing = linked_parents(config.monitors)
        done = set[str]()

        def remember(record: CheckRecord) -> None:
            verdict = record.verdict
            # Otherwise the stored baseline holds, and with it the rows' links, which are never compared.
            if verdict.status != "unchanged" or record.before.failure:
                checker.sources.unstored[record.monitor] = PriorState(verdict.state, verdict.reading.values)
            if record.monitor in parents and not verdict.state.failure:
                self._follower.remember(record.monitor, verdict.reading.values)
            report(record)

        async def check(monitors: list[Monitor], on_record: Callable[[CheckRecord], None]) -> None:
            monitors = [one for one in monitors if one.name not in done and self._is_due(one)]
            done.update(one.name for one in monitors)
            on_planned(len(monitors))
            await check_all(checker, host_limits, monitors, on_record, accept)

        listings = [name for name, found in by_listing.items() if any(one.name in parents for one in found)]
        sitemaps = [one for one in parents.values() if one.for_each and one.for_each.sitemap]
        await check([*sitemaps, *(config.monitors[name] for name in listings)], remember)
        await check(list(parents.values()), remember)
        config = checker.config = self._follower.expand(self._written)
        self._follower.log_notes(config, logging.INFO)  # `--quiet` must not make cron mail it after every pass
        await check(
            [config.monitors[name] for name in select(self._patterns, config.monitors, config.families)], report
        )
        return list(config.monitors)

    def _sources_to_read(self, config: Config) -> dict[str, Monitor]:
        """Returns the followed parents that are named, and those that may be about to give a child that is named."""
        parents = {name: one for name in config.families if (one := config.monitors[name]).is_checked}
        wanted = set() if self._patterns else set(parents)
        for pattern in self._patterns if parents else ():
            found = matching(pattern, list(config.monitors), config.families)
            wanted.update(found or possible_parents(pattern))
        return {name: one for name, one in parents.items() if name in wanted and self._is_due(one)}

    def _is_due(self, monitor: Monitor) -> bool:
        """Naming a monitor overrides `paused: true`, but a stored pause only in a dry run: cron names them too."""
        is_named = monitor.name in self._patterns or monitor.parent in self._patterns
        if is_named and self._stores and (pause := self._pauses.stored_for(monitor)):
            self.left_out[monitor.parent if monitor.parent and pause.parent else monitor.name] = replace(
                pause, parent=None
            )
            return False
        return monitor.is_checked and (is_named or not self._pauses.of(monitor))
