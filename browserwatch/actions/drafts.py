"""Renders a monitor that is still being edited. Nothing is stored or sent."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from browserwatch.accounts import queries, quotas
from browserwatch.actions.monitors import Monitors
from browserwatch.actions.throttle import Throttle
from browserwatch.authoring.noise.detect import find_noise
from browserwatch.authoring.noise.rules import Noise
from browserwatch.authoring.page_loader import PageLoader
from browserwatch.authoring.picker.page_map import PageMap
from browserwatch.authoring.picker.render import page_map
from browserwatch.checks.logins import Logins
from browserwatch.config import submitted
from browserwatch.config.submitted import Written
from browserwatch.model.children import children_of, linked_value
from browserwatch.model.errors import Failure
from browserwatch.model.identity import FILE
from browserwatch.model.monitor import READING_KEYS, Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.users import RequestError, User
from browserwatch.service.service import Service

# Every other key keeps the file's value, so that a draft can't send the file's credentials anywhere new.
_EDITABLE_ON_FILE_MONITORS = READING_KEYS
# An entry may make no child, as when it would take credentials to another origin.
_ENTRIES_TRIED = 20


class Drafts:
    """Previews unsaved settings for the picker."""

    def __init__(self, service: Service, monitors: Monitors, throttle: Throttle) -> None:
        self._service, self._monitors, self._throttle = service, monitors, throttle

    async def build(self, user: User, written: Written, base: Monitor | None) -> Monitor:
        """Validates a draft. `base` is the monitor that is being edited, whose masked secrets the draft keeps."""
        base = base and self._service.config.definition_of(base)
        if base is None:
            draft = await self._monitors.validated(user, "draft", written)
        elif base.owner == FILE:
            draft = self._draft_of_file_monitor(written, base)
        else:
            owner = await self._service.database.read(queries.get_user, base.owner)
            draft = await self._monitors.validated(owner, base.own_name, self._monitors.unmasked(written, base))
        if not user.admin:
            quotas.check_timeout(draft, self._service.config.settings.server.limits)
        return (self._sample(draft, is_saved=base is not None) if draft.for_each else draft).shown(
            self._service.clock()
        )

    def _sample(self, draft: Monitor, is_saved: bool) -> Monitor:
        """Returns the draft's first child."""
        source, config = draft.for_each, self._service.config
        assert source
        listed = (
            [{"url": url} for url in self._service.follower.pages_of(draft.name)]
            if is_saved and source.is_followed
            else []
        )
        home = linked_value(draft, config.monitors)[0].url if source.links else source.sitemap
        children = children_of(draft, (listed or source.entries())[:_ENTRIES_TRIED], home)[0]
        if not children:
            raise RequestError("conflict", "There is no page to show until the source has been read. Save it first.")
        return next(iter(children.values()))

    async def preview(self, user: User, draft: Monitor) -> Reading:
        """Returns what a check of the draft would read, with secrets masked."""
        async with self._loader(user, draft) as loader:
            outcome = await loader.read([draft])
        reading = Reading("", failure=outcome) if isinstance(outcome, Failure) else outcome[0]
        return loader.secrets.mask_reading(reading)

    async def page_map(self, user: User, draft: Monitor) -> PageMap | Failure:
        """Returns a picture of the draft's page and the nodes that can be picked in it."""
        if draft.engine == "http":
            return Failure("unsupported", "With `engine: http` no page is drawn, so there is nothing to point at.")
        async with self._loader(user, draft) as loader:
            return await page_map(loader, draft)

    async def noise(self, user: User, draft: Monitor) -> Noise | Failure:
        """Loads the page several times, and suggests rules for what differs between the loads."""
        async with self._loader(user, draft) as loader:
            return await find_noise(loader, draft, clock=self._service.clock)

    def _draft_of_file_monitor(self, written: Written, base: Monitor) -> Monitor:
        edited = self._monitors.unmasked(
            {key: written[key] for key in _EDITABLE_ON_FILE_MONITORS if key in written}, base
        )
        kept = {
            key: value
            for key, value in self._monitors.settings_of(base).items()
            if key not in _EDITABLE_ON_FILE_MONITORS
        }
        # Submitted settings may not name a login, so the file's is put back after validation.
        kept.pop("login", None)
        if base.for_each and base.for_each.csv:  # likewise a file, so lists stand in for its columns
            kept["for_each"] = {name: [name] for name in base.used_variables}
        draft = submitted.monitor_from(base.identity, kept | edited, base.timezone, None)
        return draft.model_copy(update={"login": base.login, "for_each": base.for_each})

    @asynccontextmanager
    async def _loader(self, user: User, draft: Monitor) -> AsyncIterator[PageLoader]:
        """Yields a PageLoader once the host limits allow a page load. It shares the checks' login sessions."""
        service, config = self._service, self._service.config
        sessions = Logins(service.database, service.reader, service.clock)
        with self._throttle.rendering(user):
            async with service.local_limits.slot(draft, service.clock()):
                yield PageLoader(service.reader, config.secrets_for(draft), config.settings.logins, sessions)
