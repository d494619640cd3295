"""Renders a monitor that is still being edited. Nothing is stored or sent."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from browserwatch.config import submitted
from browserwatch.config.submitted import Written
from browserwatch.core.accounts import FILE, User, name_of, owner_of
from browserwatch.core.authoring.noise.rules import Noise
from browserwatch.core.authoring.picks import PageMap
from browserwatch.core.desk import quotas
from browserwatch.core.errors import Failure
from browserwatch.core.monitor import Monitor
from browserwatch.core.readings import Pace, Reading
from browserwatch.history import accounts
from browserwatch.service.authoring.noise import study_noise
from browserwatch.service.authoring.picking import page_map
from browserwatch.service.authoring.visiting import Visitor
from browserwatch.service.desk.allowances import Allowances
from browserwatch.service.desk.monitors import Monitors
from browserwatch.service.logins import Logins
from browserwatch.service.running import Service

# All else stays as the file has it, so that its credentials can't be sent anywhere new.
_TRIED_ON_THE_FILE = ("values", "exclude", "ignore", "wait_for")


class Drafts:
    def __init__(self, service: Service, monitors: Monitors, allowances: Allowances) -> None:
        self._service, self._monitors, self._allowances = service, monitors, allowances

    async def monitor(self, user: User, written: Written, base: Monitor | None) -> Monitor:
        """`base` is the monitor that is being edited, whose secrets the draft keeps."""
        if base is None:
            draft = await self._monitors.validated(user, "draft", written)
        elif owner_of(base.name) == FILE:
            draft = self._on_the_file(written, base)
        else:
            owner = await self._service.database.read(accounts.named, owner_of(base.name))
            draft = await self._monitors.validated(owner, name_of(base.name), self._monitors.unmasked(written, base))
        if not user.admin:
            quotas.check_timeout(draft, self._service.config.settings.server.limits)
        return draft

    async def preview(self, user: User, draft: Monitor) -> Reading:
        async with self._visitor(user, draft) as visitor:
            outcome = await visitor.read([draft])
        reading = Reading(Pace.PATIENT, "", failure=outcome) if isinstance(outcome, Failure) else outcome[0]
        return visitor.secrets.mask_reading(reading)

    async def map(self, user: User, draft: Monitor) -> PageMap | Failure:
        if draft.engine == "http":
            return Failure("unsupported", "With `engine: http` no page is drawn, so there is nothing to point at.")
        async with self._visitor(user, draft) as visitor:
            return await page_map(visitor, draft)

    async def noise(self, user: User, draft: Monitor) -> Noise | Failure:
        async with self._visitor(user, draft) as visitor:
            return await study_noise(visitor, draft)

    def _on_the_file(self, written: Written, base: Monitor) -> Monitor:
        tried = self._monitors.unmasked({key: written[key] for key in _TRIED_ON_THE_FILE if key in written}, base)
        kept = {key: value for key, value in self._monitors.written(base).items() if key not in _TRIED_ON_THE_FILE}
        # What comes through the web may name no login, so the file's own is put back afterwards.
        kept.pop("login", None)
        draft = submitted.monitor_from(base.name, kept | tried, base.timezone, None)
        return draft.model_copy(update={"login": base.login})

    @asynccontextmanager
    async def _visitor(self, user: User, draft: Monitor) -> AsyncIterator[Visitor]:
        """It waits for a turn, like a check, and shares the checks' sign-ins."""
        service, config = self._service, self._service.config
        sessions = Logins(service.database, service.reader, service.clock)
        with self._allowances.rendering(user):
            async with service.checker.pacing.turn(draft, service.clock()):
                yield Visitor(service.reader, config.secrets_for(draft), config.settings.logins, sessions)
