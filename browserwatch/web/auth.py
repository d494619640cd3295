"""Signing in and out, and the links that `run` and `demo` print. These are plain forms, which need no script."""

import re
from collections.abc import Awaitable
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from browserwatch.accounts.auth import new_secret
from browserwatch.model.users import RequestError
from browserwatch.web.access import TheDesk, address_of, check_csrf, csrf_token, session_of, set_session
from browserwatch.web.errors import STATUSES
from browserwatch.web.links import link
from browserwatch.web.templating import page

router = APIRouter(include_in_schema=False)
_Field = Annotated[str, Form(max_length=1000)]


@router.get("/sign-in")
async def sign_in_form(request: Request, actions: TheDesk) -> Response:
    return _form(request, "sign_in.html", 200, is_set_up=await actions.accounts.has_admin())


@router.post("/sign-in")
async def sign_in(
    request: Request,
    actions: TheDesk,
    name: _Field = "",
    password: _Field = "",
    csrf: _Field = "",
    onward: Annotated[str, Query(alias="next")] = "",
) -> Response:
    check_csrf(request, csrf)
    session = actions.accounts.sign_in(name, password, address_of(request))
    return await _enter(request, session, "sign_in.html", name, onward)


@router.post("/sign-out")
async def sign_out(request: Request, actions: TheDesk, csrf: _Field = "") -> Response:
    check_csrf(request, csrf)
    await actions.accounts.sign_out(session_of(request))
    return _redirect(request, link(request, "/sign-in"), "")


@router.get("/setup/{secret}")
async def setup_form(secret: str, request: Request, actions: TheDesk) -> Response:
    await actions.accounts.check_setup(secret)
    return _form(request, "setup.html", 200, name="admin")


@router.post("/setup/{secret}")
async def set_up(
    secret: str, request: Request, actions: TheDesk, name: _Field = "", password: _Field = "", csrf: _Field = ""
) -> Response:
    check_csrf(request, csrf)
    return await _enter(request, actions.accounts.set_up(secret, name.strip().lower(), password), "setup.html", name)


@router.get("/enter/{secret}")
async def follow_link(secret: str, request: Request, actions: TheDesk) -> Response:
    return _redirect(request, link(request, "/"), await actions.accounts.follow_link(secret))


async def _enter(request: Request, session: Awaitable[str], template: str, name: str, onward: str = "") -> Response:
    home = link(request, "/")
    is_ours = onward.startswith(home) and re.fullmatch(r"/(?!/)[\w/.%?&=+~-]*", onward, re.ASCII)
    try:
        return _redirect(request, onward if is_ours else home, await session)
    except RequestError as refusal:
        response = _form(request, template, STATUSES[refusal.code], name=name, problem=str(refusal), is_set_up=True)
        if refusal.retry_after:
            response.headers["Retry-After"] = str(int(refusal.retry_after))
        return response


def _form(request: Request, template: str, status: int, **context: object) -> Response:
    """A visitor gets a cookie that stands for nobody, for the form's token to match. Signing in replaces it."""
    cookie = session_of(request) or new_secret()
    response = page(request, template, status, csrf=csrf_token(cookie), **context)
    if not session_of(request):
        set_session(request, response, cookie)
    return response


def _redirect(request: Request, address: str, session: str) -> Response:
    response = RedirectResponse(address, 303)
    set_session(request, response, session)
    return response
