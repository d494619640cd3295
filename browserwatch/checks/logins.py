"""Reads pages behind a login: signs in once, keeps the session, and renews it when it expires."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace

from browserwatch.checks import login_sessions
from browserwatch.engines.reader import Reader
from browserwatch.model.durations import format_duration
from browserwatch.model.errors import Failure, SignInFailure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading, SignIn
from browserwatch.model.secrets import Secrets
from browserwatch.model.steps import Login
from browserwatch.storage.database import Database

log = logging.getLogger(__name__)

# Seconds between attempts. Repeating a wrong password gets an account locked.
_FIRST_PAUSE, _MAX_PAUSE = 300, 6 * 3600
_PAUSE_WHEN_SITE_IS_DOWN = 20

# Reads a page, given its login and that login's session. Both are None for a monitor without a login.
ReadPage = Callable[[Login | None, str | None], Awaitable[list[Reading] | Failure]]


class Logins:
    """Keeps each login's session, in the database or, with `stores=False`, in memory."""

    def __init__(self, database: Database, reader: Reader, clock: Callable[[], float], stores: bool = True) -> None:
        self._database, self._reader, self._clock = database, reader, clock
        self._unstored: dict[str, SignIn] | None = None if stores else {}

    async def signed_in(
        self, monitor: Monitor, logins: Mapping[str, Login], secrets: Secrets, read: ReadPage
    ) -> list[Reading] | Failure:
        """Calls `read`, signed in if the monitor has a login.

        1. Load the stored session, or sign in if there is none.
        2. Read the page, and store any cookies that the site refreshed.
        3. If the page shows that the stored session has expired, sign in and read once more.
        """
        if monitor.login is None:
            return await read(None, None)
        login = logins[monitor.login]
        initial = await self._load(monitor.login, login)
        sign_in = initial if initial.session else await self._renew(monitor, login, secrets, initial)
        while sign_in.session:
            readings = await read(login, sign_in.session)
            if isinstance(readings, Failure):
                return readings
            failure = readings[0].failure
            if not failure or failure.reason != "login":
                if readings[0].session not in (None, sign_in.session):
                    await self._update(monitor, login, sign_in, replace(sign_in, session=readings[0].session))
                return readings
            if sign_in.serial != initial.serial:
                # A new session didn't help, and neither would another straight away.
                await self._update(monitor, login, sign_in, replace(sign_in, retry_at=self._clock() + _FIRST_PAUSE))
                return readings
            sign_in = await self._renew(monitor, login, secrets, initial)
            if sign_in.session and sign_in.serial == initial.serial:
                return readings
        assert sign_in.failure
        return Failure(
            "login",
            f"Signing in to `{monitor.login}` failed. {sign_in.failure.message} The next attempt is in "
            f"{format_duration(max(0, round(sign_in.retry_at - self._clock())))}, or as soon as the login is edited.",
        )

    async def failed_attempt(self, name: str, login: Login) -> SignIn | None:
        """Returns the login's record if its latest attempt failed."""
        stored = await self._load(name, login)
        return stored if stored.failure else None

    async def _renew(self, monitor: Monitor, login: Login, secrets: Secrets, expired: SignIn) -> SignIn:
        """Signs in, unless another check just has or it is too soon to try again."""
        name = str(monitor.login)
        async with self._database.lock(f"login {name}"):
            stored = await self._load(name, login)
            # A longer pause than is ever set means that the clock was put back.
            is_too_soon = 0 < stored.retry_at - self._clock() <= _MAX_PAUSE
            if (stored.session and stored.serial != expired.serial) or is_too_soon:
                return stored
            log.info("Signing in to %s.", name)
            outcome = await self._reader.browser.sign_in(monitor, login, secrets)
            if isinstance(outcome, Failure):
                renewed = self._after_failure(stored, secrets.mask_failure(Failure(outcome.reason, outcome.message)))
                if isinstance(outcome, SignInFailure):
                    renewed = replace(renewed, picture=outcome.picture, url=secrets.mask(outcome.url))
            else:
                renewed = SignIn(stored.digest, outcome, stored.serial + 1)
            await self._save(name, renewed)
            return renewed

    def _after_failure(self, stored: SignIn, failure: Failure) -> SignIn:
        """Returns the record of a failed attempt. Each rejection doubles the pause before the next."""
        rejections = stored.rejections + (failure.reason == "login")
        pause = (
            min(_FIRST_PAUSE * 2 ** (rejections - 1), _MAX_PAUSE)
            if failure.reason == "login"
            else _PAUSE_WHEN_SITE_IS_DOWN
        )
        return SignIn(
            stored.digest, serial=stored.serial, failure=failure, rejections=rejections, retry_at=self._clock() + pause
        )

    async def _update(self, monitor: Monitor, login: Login, old: SignIn, new: SignIn) -> None:
        """Replaces `old` with `new`, unless another check has changed it meanwhile."""
        name = str(monitor.login)
        async with self._database.lock(f"login {name}"):
            if await self._load(name, login) == old:
                await self._save(name, new)

    async def _load(self, name: str, login: Login) -> SignIn:
        """Returns the stored record, or an empty one if the login has been edited since."""
        stored = (self._unstored or {}).get(name) or await self._database.read(login_sessions.load, name)
        digest = login.fingerprint()
        return stored if stored and stored.digest == digest else SignIn(digest)

    async def _save(self, name: str, sign_in: SignIn) -> None:
        if self._unstored is None:
            await self._database.write(login_sessions.store, name, sign_in)
        else:
            self._unstored[name] = sign_in
