"""Passwords, sessions, tokens and links. Passwords are stored as Argon2id hashes, and the rest as SHA-256 digests."""

import asyncio
import hashlib
import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from browserwatch.accounts import queries
from browserwatch.accounts.rate_limits import Rate
from browserwatch.model.users import RequestError, Token, User, checked_password, checked_user_name
from browserwatch.storage.database import Connection, Database, DatabaseError

SESSION_SECONDS = 30 * 86400
MAX_TOKENS = 20
_LINK_SECONDS = 86400
_NOTE_USE_EVERY_SECONDS = 3600
_ATTEMPT_SECONDS = 600
# Wrong passwords. The first limit stops guessing, without letting a stranger lock a user out with a handful.
_PER_NAME_AND_ADDRESS, _PER_ADDRESS, _PER_NAME = 5, 30, 50
_HASHER = PasswordHasher(time_cost=3, memory_cost=19 * 1024, parallelism=1)


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def _digest(secret: str) -> str:
    """A secret of 256 random bits needs no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Accounts:
    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._database, self._clock = database, clock
        self._attempts = Rate("wrong passwords", _ATTEMPT_SECONDS)
        # One hash at a time bounds the memory and the cores that strangers can take.
        self._hashing = asyncio.Lock()

    async def add(self, name: str, password: str, admin: bool) -> User:
        checked_user_name(name)
        return await self._database.write(queries.add, name, await self._hash(password), admin, self._clock())

    async def reset(self, name: str, password: str) -> None:
        """Whoever knew the old password may have made tokens, so those end along with the sessions."""
        hashed = await self._hash(password)

        def reset(db: Connection) -> None:
            user = queries.named(db, name)
            queries.set_password(db, user, hashed)
            for kind in ("session", "token", "link"):
                queries.revoke(db, user, kind)

        await self._database.write(reset)

    async def change_password(self, user: User, current: str, new: str, address: str, session: str) -> None:
        """Ends every session but this one."""
        if not await self._verified(user.name, current, address):
            raise RequestError("forbidden", "The current password is wrong. Type it again.")
        hashed = await self._hash(new)

        def change(db: Connection) -> None:
            queries.set_password(db, queries.named(db, user.name), hashed)
            queries.revoke(db, user, "session", but_digest=_digest(session))

        await self._database.write(change)

    async def sign_in(self, name: str, password: str, address: str) -> str:
        """Returns the session's secret."""
        if not (user := await self._verified(name.strip().lower(), password, address)):
            raise RequestError("unauthorized", "The name or the password is wrong.")
        return await self._grant(user, "session", SESSION_SECONDS)

    async def sign_out(self, session: str) -> None:
        await self._database.write(queries.forget, _digest(session))

    async def holder(self, kind: queries.Kind, secret: str) -> User | None:
        now, digest = self._clock(), _digest(secret)
        user, used_at = await self._database.read(queries.holder, kind, digest, now) or (None, None)
        if user and kind == "token" and now - (used_at or 0) > _NOTE_USE_EVERY_SECONDS:
            with suppress(DatabaseError):  # a full disk must not stop reading
                await self._database.write(queries.mark_used, digest, now)
        return user

    async def has_admin(self) -> bool:
        return await self._database.read(queries.has_admin)

    async def setup_secret(self) -> str | None:
        """While there is no administrator. It replaces any earlier one."""
        if await self.has_admin():
            return None
        await self._database.write(queries.revoke, None, "setup")
        return await self._grant(None, "setup", _LINK_SECONDS)

    async def check_setup(self, secret: str) -> None:
        await self._database.read(self._must_be_setup, secret)

    async def set_up(self, secret: str, name: str, password: str) -> str:
        """Creates the first administrator, and returns a session."""
        await self.check_setup(secret)
        checked_user_name(name)
        hashed = await self._hash(password)

        def create(db: Connection) -> User:
            self._must_be_setup(db, secret)
            return queries.add(db, name, hashed, True, self._clock())

        return await self._grant(await self._database.write(create), "session", SESSION_SECONDS)

    async def link_secret(self, user: User) -> str:
        return await self._grant(user, "link", _LINK_SECONDS)

    async def follow_link(self, secret: str) -> str:
        if not (user := await self.holder("link", secret)):
            raise RequestError("not_found", "This link has expired. Start the demo again for a new one.")
        return await self._grant(user, "session", SESSION_SECONDS)

    async def tokens(self, user: User) -> list[Token]:
        return await self._database.read(queries.tokens, user)

    async def add_token(self, user: User, name: str) -> tuple[Token, str]:
        secret, now = f"bw_{new_secret()}", self._clock()

        def add(db: Connection) -> int:
            if len(queries.tokens(db, user)) >= MAX_TOKENS:
                raise RequestError("forbidden", f"One user may have {MAX_TOKENS} tokens. Revoke one first.")
            return queries.grant(db, user, "token", _digest(secret), now, None, name)

        return Token(await self._database.write(add), name, now, None), secret

    async def revoke_token(self, user: User, token_id: int) -> None:
        if not await self._database.write(queries.revoke, user, "token", token_id):
            raise RequestError("not_found", "There is no such token. It may have been revoked.")

    def _must_be_setup(self, db: Connection, secret: str) -> None:
        if queries.has_admin(db) or not queries.is_valid(db, "setup", _digest(secret), self._clock()):
            raise RequestError(
                "not_found", "This link was used or has expired. Sign in, or run `browserwatch user add NAME --admin`."
            )

    async def _grant(self, user: User | None, kind: queries.Kind, lasts: float) -> str:
        secret = new_secret()
        await self._database.write(queries.grant, user, kind, _digest(secret), self._clock(), lasts)
        return secret

    async def _hash(self, password: str) -> str:
        async with self._hashing:
            return await asyncio.to_thread(_HASHER.hash, checked_password(password))

    async def _verified(self, name: str, password: str, address: str) -> User | None:
        """An attempt counts before it is tried, so that many at once get no further than one by one."""
        name = name[:100]
        limits = {
            f"both {address} {name}": _PER_NAME_AND_ADDRESS,
            f"from {address}": _PER_ADDRESS,
            f"as {name}": _PER_NAME,
        }
        for key, most in limits.items():
            self._attempts.spend(key, most, self._clock())
        user, hashed = await self._database.read(queries.with_password, name) or (None, None)
        async with self._hashing:
            if hashed is None:
                await asyncio.to_thread(_HASHER.hash, password)  # an unknown name takes as long as a known one
                return None
            try:
                await asyncio.to_thread(_HASHER.verify, hashed, password)
            except VerificationError:
                return None
        for key in limits:
            self._attempts.refund(key)
        return user
