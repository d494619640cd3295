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
from browserwatch.accounts.rate_limits import RateLimiter
from browserwatch.model.users import RequestError, Token, User, checked_password, checked_user_name
from browserwatch.storage.database import Connection, Database, DatabaseError

SESSION_SECONDS = 30 * 86400
MAX_TOKENS = 20
_LINK_SECONDS = 86400
_RECORD_USE_EVERY_SECONDS = 3600
_ATTEMPT_SECONDS = 600
# Limits on wrong passwords. The first stops guessing, and doesn't let a stranger lock a user out with a few attempts.
_PER_NAME_AND_ADDRESS, _PER_ADDRESS, _PER_NAME = 5, 30, 50
_HASHER = PasswordHasher(time_cost=3, memory_cost=19 * 1024, parallelism=1)


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def _digest(secret: str) -> str:
    """Returns the form in which a secret is stored. 256 random bits need no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Accounts:
    """Creates users, checks their passwords, and issues and revokes their credentials."""

    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._database, self._clock = database, clock
        self._attempts = RateLimiter("wrong passwords", _ATTEMPT_SECONDS)
        # One hash at a time bounds the memory and the cores that strangers can take.
        self._hashing = asyncio.Lock()

    async def add(self, name: str, password: str, admin: bool) -> User:
        checked_user_name(name)
        return await self._database.write(queries.add, name, await self._hash(password), admin, self._clock())

    async def reset_password(self, name: str, password: str) -> None:
        """Sets a new password and revokes every credential, since whoever knew the old one may have made tokens."""
        hashed = await self._hash(password)

        def reset_password(db: Connection) -> None:
            user = queries.get_user(db, name)
            queries.set_password(db, user, hashed)
            for kind in ("session", "token", "link"):
                queries.revoke(db, user, kind)

        await self._database.write(reset_password)

    async def change_password(self, user: User, current: str, new: str, address: str, session: str) -> None:
        """Sets a new password if `current` is right, and ends every session but `session`."""
        if not await self._verify_password(user.name, current, address):
            raise RequestError("forbidden", "The current password is wrong. Type it again.")
        hashed = await self._hash(new)

        def change(db: Connection) -> None:
            queries.set_password(db, queries.get_user(db, user.name), hashed)
            queries.revoke(db, user, "session", except_digest=_digest(session))

        await self._database.write(change)

    async def sign_in(self, name: str, password: str, address: str) -> str:
        """Checks the password and returns a new session's secret."""
        if not (user := await self._verify_password(name.strip().lower(), password, address)):
            raise RequestError("unauthorized", "The name or the password is wrong.")
        return await self._grant(user, "session", SESSION_SECONDS)

    async def sign_out(self, session: str) -> None:
        await self._database.write(queries.revoke_digest, _digest(session))

    async def authenticate(self, kind: queries.CredentialKind, secret: str) -> User | None:
        """Returns the user whom a valid credential belongs to, or None."""
        now, digest = self._clock(), _digest(secret)
        user, used_at = await self._database.read(queries.credential_owner, kind, digest, now) or (None, None)
        if user and kind == "token" and now - (used_at or 0) > _RECORD_USE_EVERY_SECONDS:
            with suppress(DatabaseError):  # a full disk must not stop reading
                await self._database.write(queries.mark_used, digest, now)
        return user

    async def has_admin(self) -> bool:
        return await self._database.read(queries.has_admin)

    async def create_setup_link(self) -> str | None:
        """Returns the secret of a new setup link, which replaces any earlier one, or None if there is an admin."""
        if await self.has_admin():
            return None
        await self._database.write(queries.revoke, None, "setup")
        return await self._grant(None, "setup", _LINK_SECONDS)

    async def check_setup(self, secret: str) -> None:
        """Raises RequestError unless the setup link is valid."""
        await self._database.read(self._check_setup_link, secret)

    async def set_up(self, secret: str, name: str, password: str) -> str:
        """Creates the first administrator, and returns a session."""
        await self.check_setup(secret)
        checked_user_name(name)
        hashed = await self._hash(password)

        def create(db: Connection) -> User:
            self._check_setup_link(db, secret)
            return queries.add(db, name, hashed, True, self._clock())

        return await self._grant(await self._database.write(create), "session", SESSION_SECONDS)

    async def create_sign_in_link(self, user: User) -> str:
        """Returns the secret of a link that signs the user in without a password."""
        return await self._grant(user, "link", _LINK_SECONDS)

    async def follow_link(self, secret: str) -> str:
        """Returns a new session for the user whom the sign-in link belongs to."""
        if not (user := await self.authenticate("link", secret)):
            raise RequestError("not_found", "This link has expired. Start the demo again for a new one.")
        return await self._grant(user, "session", SESSION_SECONDS)

    async def tokens(self, user: User) -> list[Token]:
        return await self._database.read(queries.list_tokens, user)

    async def add_token(self, user: User, name: str) -> tuple[Token, str]:
        """Creates an API token, and returns it with its secret."""
        secret, now = f"bw_{new_secret()}", self._clock()

        def add(db: Connection) -> int:
            if len(queries.list_tokens(db, user)) >= MAX_TOKENS:
                raise RequestError("forbidden", f"One user may have {MAX_TOKENS} tokens. Revoke one first.")
            return queries.grant(db, user, "token", _digest(secret), now, None, name)

        return Token(await self._database.write(add), name, now, None), secret

    async def revoke_token(self, user: User, token_id: int) -> None:
        if not await self._database.write(queries.revoke, user, "token", token_id):
            raise RequestError("not_found", "There is no such token. It may have been revoked.")

    def _check_setup_link(self, db: Connection, secret: str) -> None:
        if queries.has_admin(db) or not queries.is_valid(db, "setup", _digest(secret), self._clock()):
            raise RequestError(
                "not_found", "This link was used or has expired. Sign in, or run `browserwatch user add NAME --admin`."
            )

    async def _grant(self, user: User | None, kind: queries.CredentialKind, lifetime: float) -> str:
        secret = new_secret()
        await self._database.write(queries.grant, user, kind, _digest(secret), self._clock(), lifetime)
        return secret

    async def _hash(self, password: str) -> str:
        async with self._hashing:
            return await asyncio.to_thread(_HASHER.hash, checked_password(password))

    async def _verify_password(self, name: str, password: str, address: str) -> User | None:
        """Returns the user if the password is right, or None.

        An attempt is counted before it is tried, so that parallel guesses get no further than sequential ones.
        """
        name = name[:100]
        limits = {
            f"both {address} {name}": _PER_NAME_AND_ADDRESS,
            f"from {address}": _PER_ADDRESS,
            f"as {name}": _PER_NAME,
        }
        for key, limit in limits.items():
            self._attempts.spend(key, limit, self._clock())
        user, hashed = await self._database.read(queries.find_with_password_hash, name) or (None, None)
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
