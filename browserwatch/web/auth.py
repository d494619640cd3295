"""Routes for signing in and out, and for the links that `run` and `demo` print. The forms need no JavaScript."""

import re
from collections.abc import Awaitable
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from browserwatch.accounts.auth import new_secret
from browserwatch.model.users import RequestError
from browserwatch.web.dependencies import (
    ActionsDep,
    check_csrf,
    client_address,
    csrf_token,
    session_of,
    set_session_cookie,
)
from browserwatch.web.errors import HTTP_STATUSES
from browserwatch.web.links import link
from browserwatch.web.templating import page

router = APIRouter(include_in_schema=False)
_Field = Annotated[str, Form(max_length=1000)]


@router.get("/sign-in")
async def sign_in_form(request: Request, actions: ActionsDep) -> Response:
    return _form(request, "sign_in.html", 200, is_set_up=await actions.accounts.has_admin())


@router.post("/sign-in")
async def sign_in(
    request: Request,
    actions: ActionsDep,
    name: _Field = "",
    password: _Field = "",
    csrf: _Field = "",
    next_path: Annotated[str, Query(alias="next")] = "",
) -> Response:
    check_csrf(request, csrf)
    session = actions.accounts.sign_in(name, password, client_address(request))
    return await _start_session(request, session, "sign_in.html", name, next_path)


@router.post("/sign-out")
async def sign_out(request: Request, actions: ActionsDep, csrf: _Field = "") -> Response:
    check_csrf(request, csrf)
    await actions.accounts.sign_out(session_of(request))
    return _redirect(request, link(request, "/sign-in"), "")


@router.get("/setup/{secret}")
async def setup_form(secret: str, request: Request, actions: ActionsDep) -> Response:
    await actions.accounts.check_setup(secret)
    return _form(request, "setup.html", 200, name="admin")


@router.post("/setup/{secret}")
async def set_up(
    secret: str, request: Request, actions: ActionsDep, name: _Field = "", password: _Field = "", csrf: _Field = ""
) -> Response:
    check_csrf(request, csrf)
    return await _start_session(
        request, actions.accounts.set_up(secret, name.strip().lower(), password), "setup.html", name
    )


@router.get("/enter/{secret}")
async def follow_link(secret: str, request: Request, actions: ActionsDep) -> Response:
    return _redirect(request, link(request, "/"), await actions.accounts.follow_link(secret))


async def _start_session(
    request: Request, session: Awaitable[str], template: str, name: str, next_path: str = ""
) -> Response:
    """Awaits the new session and redirects with its cookie, or shows the form again with the error."""
    home = link(request, "/")
    is_local = next_path.startswith(home) and re.fullmatch(r"/(?!/)[\w/.%?&=+~-]*", next_path, re.ASCII)
    try:
        return _redirect(request, next_path if is_local else home, await session)
    except RequestError as error:
        response = _form(request, template, HTTP_STATUSES[error.code], name=name, problem=str(error), is_set_up=True)
        if error.retry_after:
            response.headers["Retry-After"] = str(int(error.retry_after))
        return response


def _form(request: Request, template: str, status: int, **context: object) -> Response:
    """Renders a form. A new visitor gets an anonymous cookie for the CSRF token to match, until they sign in."""
    cookie = session_of(request) or new_secret()
    response = page(request, template, status, csrf=csrf_token(cookie), **context)
    if not session_of(request):
        set_session_cookie(request, response, cookie)
    return response


def _redirect(request: Request, address: str, session: str) -> Response:
    response = RedirectResponse(address, 303)
    set_session_cookie(request, response, session)
    return response
