"""Renders a monitor that is still being edited. Nothing is stored or sent."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from browserwatch.accounts import queries, quotas
from browserwatch.actions.allowances import Allowances
from browserwatch.actions.monitors import Monitors
from browserwatch.authoring.noise.detect import study_noise
from browserwatch.authoring.noise.rules import Noise
from browserwatch.authoring.picker.page_map import PageMap
from browserwatch.authoring.picker.render import page_map
from browserwatch.authoring.visitor import Visitor
from browserwatch.checks.logins import Logins
from browserwatch.config import submitted
from browserwatch.config.submitted import Written
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading, WaitMode
from browserwatch.model.users import FILE, User, name_of, owner_of
from browserwatch.service.service import Service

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
            owner = await self._service.database.read(queries.named, owner_of(base.name))
            draft = await self._monitors.validated(owner, name_of(base.name), self._monitors.unmasked(written, base))
        if not user.admin:
            quotas.check_timeout(draft, self._service.config.settings.server.limits)
        return draft

    async def preview(self, user: User, draft: Monitor) -> Reading:
        async with self._visitor(user, draft) as visitor:
            outcome = await visitor.read([draft])
        reading = Reading(WaitMode.PATIENT, "", failure=outcome) if isinstance(outcome, Failure) else outcome[0]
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
            async with service.local_limits.turn(draft, service.clock()):
                yield Visitor(service.reader, config.secrets_for(draft), config.settings.logins, sessions)
