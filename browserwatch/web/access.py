"""Who is asking, and for what. Routes get users, monitors and receivers from here alone."""

import hashlib
import hmac
from base64 import b64decode
from typing import Annotated

from fastapi import Depends, Path, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from browserwatch.accounts.auth import SESSION_SECONDS
from browserwatch.actions import Actions
from browserwatch.model.identity import Identity
from browserwatch.model.monitor import Monitor
from browserwatch.model.users import RequestError, User

COOKIE = "browserwatch_session"
_BEARER = HTTPBearer(scheme_name="token", description="An API token, from the account page.", auto_error=False)
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]


async def _desk(request: Request) -> Actions:
    actions: Actions = request.app.state.actions
    return actions


TheDesk = Annotated[Actions, Depends(_desk)]


def session_of(request: Request) -> str:
    return request.cookies.get(COOKIE, "")


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def csrf_token(session: str) -> str:
    """Another site can't read the cookie, and so can't work this out."""
    return hmac.new(session.encode(errors="replace"), b"csrf", hashlib.sha256).hexdigest()


def check_csrf(request: Request, given: str) -> None:
    session = session_of(request)
    foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if foreign or not session or not hmac.compare_digest(given.encode(errors="replace"), csrf_token(session).encode()):
        raise RequestError("forbidden", "This form is out of date, or came from another site. Reload the page.")


def set_session(request: Request, response: Response, session: str) -> None:
    """An empty one removes the cookie."""
    public_url = request.app.state.actions.service.config.settings.server.public_url or ""
    response.set_cookie(
        COOKIE,
        session,
        max_age=SESSION_SECONDS if session else 0,
        path=request.scope["root_path"] or "/",
        secure=request.url.scheme == "https" or public_url.lower().startswith("https:"),
        httponly=True,
        samesite="lax",
    )


async def _caller(request: Request, actions: TheDesk, bearer: _Bearer) -> User:
    session = session_of(request)
    user = await actions.accounts.authenticate("token", bearer.credentials) if bearer else None
    if not user and session and (user := await actions.accounts.authenticate("session", session)):
        if request.method not in ("GET", "HEAD"):
            check_csrf(request, request.headers.get("x-csrf-token", ""))
    elif not user:
        raise RequestError("unauthorized", "Sign in, or send a valid API token as `Authorization: Bearer TOKEN`.")
    request.state.user = user
    return user


async def _subscriber(request: Request, actions: TheDesk, bearer: _Bearer) -> User:
    """Feed readers know only Basic. Browsers repeat that unasked, so no other route takes it."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    try:
        token = b64decode(given).decode().partition(":")[2] if scheme.lower() == "basic" else ""
    except ValueError:
        token = ""
    user = await actions.accounts.authenticate("token", token) if token else None
    return user or await _caller(request, actions, bearer)


Caller = Annotated[User, Depends(_caller)]
Subscriber = Annotated[User, Depends(_subscriber)]
_Owner = Annotated[str, Path(description="A user's name, or `file` for what monitors.yaml defines.")]


async def _monitor(owner: _Owner, name: str, user: Caller, actions: TheDesk) -> Monitor:
    return actions.monitors.find(user, owner, name)


async def _receiver(owner: _Owner, name: str, user: Caller, actions: TheDesk) -> Identity:
    return actions.receivers.find(user, owner, name)


TheMonitor = Annotated[Monitor, Depends(_monitor)]
TheReceiver = Annotated[Identity, Depends(_receiver)]
