"""Reads pages behind a login: signs in once, keeps the session, and renews it when it lapses."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace

from browserwatch.checks import login_sessions
from browserwatch.engines.reader import Reader
from browserwatch.model.durations import format_duration
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading, SignIn
from browserwatch.model.secrets import Secrets
from browserwatch.model.steps import Login
from browserwatch.storage.database import Database

log = logging.getLogger(__name__)

# Repeating a wrong password gets an account locked.
_FIRST_PAUSE, _MAX_PAUSE = 300, 6 * 3600
_PAUSE_WHEN_SITE_IS_DOWN = 20


class Logins:
    def __init__(self, database: Database, reader: Reader, clock: Callable[[], float], stores: bool = True) -> None:
        self._database, self._reader, self._clock = database, reader, clock
        self._unstored: dict[str, SignIn] | None = None if stores else {}

    async def signed_in(
        self,
        monitor: Monitor,
        login: Login,
        secrets: Secrets,
        read: Callable[[str], Awaitable[list[Reading] | Failure]],
    ) -> list[Reading] | Failure:
        """Calls `read` with a session, and once more with a new one if that has lapsed."""
        lapsed = await self._load(str(monitor.login), login)
        sign_in = lapsed if lapsed.session else await self._renewed(monitor, login, secrets, lapsed)
        while sign_in.session:
            readings = await read(sign_in.session)
            if isinstance(readings, Failure):
                return readings
            failure = readings[0].failure
            if not failure or failure.reason != "login":
                if readings[0].session not in (None, sign_in.session):
                    await self._amend(monitor, login, sign_in, replace(sign_in, session=readings[0].session))
                return readings
            if sign_in.serial != lapsed.serial:
                # A new session didn't help, and neither would another straight away.
                await self._amend(monitor, login, sign_in, replace(sign_in, retry_at=self._clock() + _FIRST_PAUSE))
                return readings
            sign_in = await self._renewed(monitor, login, secrets, lapsed)
            if sign_in.session and sign_in.serial == lapsed.serial:
                return readings
        assert sign_in.failure
        return Failure(
            "login",
            f"Signing in to `{monitor.login}` failed. {sign_in.failure.message} The next attempt is in "
            f"{format_duration(max(0, round(sign_in.retry_at - self._clock())))}, or as soon as the login is edited.",
        )

    async def _renewed(self, monitor: Monitor, login: Login, secrets: Secrets, lapsed: SignIn) -> SignIn:
        """Signs in, unless another check just has or it is too soon to try again."""
        name = str(monitor.login)
        async with self._database.lock(f"login {name}"):
            stored = await self._load(name, login)
            # A longer pause than is ever set means that the clock was put back.
            is_too_soon = 0 < stored.retry_at - self._clock() <= _MAX_PAUSE
            if (stored.session and stored.serial != lapsed.serial) or is_too_soon:
                return stored
            log.info("Signing in to %s.", name)
            outcome = await self._reader.sign_in(monitor, login)
            if isinstance(outcome, Failure):
                renewed = self._refused(stored, secrets.mask_failure(outcome))
            else:
                renewed = SignIn(stored.digest, outcome, stored.serial + 1)
            await self._save(name, renewed)
            return renewed

    def _refused(self, stored: SignIn, failure: Failure) -> SignIn:
        rejections = stored.rejections + (failure.reason == "login")
        pause = (
            min(_FIRST_PAUSE * 2 ** (rejections - 1), _MAX_PAUSE)
            if failure.reason == "login"
            else _PAUSE_WHEN_SITE_IS_DOWN
        )
        return SignIn(
            stored.digest, serial=stored.serial, failure=failure, rejections=rejections, retry_at=self._clock() + pause
        )

    async def _amend(self, monitor: Monitor, login: Login, used: SignIn, amended: SignIn) -> None:
        """Unless another check has changed it meanwhile."""
        name = str(monitor.login)
        async with self._database.lock(f"login {name}"):
            if await self._load(name, login) == used:
                await self._save(name, amended)

    async def _load(self, name: str, login: Login) -> SignIn:
        stored = (self._unstored or {}).get(name) or await self._database.read(login_sessions.load, name)
        digest = login.fingerprint()
        return stored if stored and stored.digest == digest else SignIn(digest)

    async def _save(self, name: str, sign_in: SignIn) -> None:
        if self._unstored is None:
            await self._database.write(login_sessions.store, name, sign_in)
        else:
            self._unstored[name] = sign_in
