"""Every error has one shape in the API, and one page elsewhere."""

from typing import Literal

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from browserwatch.model.text import one_line
from browserwatch.model.users import Code, RequestError
from browserwatch.storage.database import DatabaseError
from browserwatch.web.links import API, link, own_path, same_page
from browserwatch.web.templating import page

AnyCode = Literal[Code, "method_not_allowed", "unavailable", "internal"]
STATUSES: dict[AnyCode, int] = {
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "conflict": 409,
    "too_large": 413,
    "invalid": 422,
    "rate_limited": 429,
    "internal": 500,
    "unavailable": 503,
}
_CODES = {status: code for code, status in STATUSES.items()}
_SAID = {
    400: "The request's body can't be read. Send JSON in UTF-8.",
    404: "There is nothing at this address.",
    405: "This address doesn't take that method.",
}


class Error(BaseModel):
    code: AnyCode
    message: str = Field(description="For people: the cause and the fix.")
    problems: list[str] = Field(description="The same, one problem at a time.")


class ErrorAnswer(BaseModel):
    error: Error


def handle_errors(app: FastAPI) -> None:
    for kind in (RequestError, RequestValidationError, HTTPException, DatabaseError, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, raised: Exception) -> Response:
    code, problems, headers = _explained(raised)
    # A problem may quote the request, which may hold anything.
    problems = [one_line(problem, 1000) for problem in problems]
    path = own_path(request)
    if path.startswith(f"{API}/"):
        if code == "unauthorized":
            headers["WWW-Authenticate"] = 'Basic realm="browserwatch"' if path.endswith("/changes.atom") else "Bearer"
        answer = ErrorAnswer(error=Error(code=code, message=" ".join(problems), problems=problems))
        return JSONResponse(answer.model_dump(), STATUSES[code], headers)
    if code == "unauthorized":
        return RedirectResponse(link(request, "/sign-in", next=same_page(request) if path != "/" else None), 303)
    response = page(request, "error.html", STATUSES[code], code=code, problems=problems)
    response.headers.update(headers)
    return response


def _explained(raised: Exception) -> tuple[AnyCode, list[str], dict[str, str]]:
    if isinstance(raised, RequestError):
        headers = {"Retry-After": str(int(raised.retry_after))} if raised.retry_after else {}
        return raised.code, list(raised.problems), headers
    if isinstance(raised, RequestValidationError):
        where = ((".".join(map(str, one["loc"][1:])) or one["loc"][0], one) for one in raised.errors()[:20])
        said = [_SAID[400] if one["type"] == "json_invalid" else f"`{key}`: {one['msg']}." for key, one in where]
        return "invalid", said, {}
    if isinstance(raised, HTTPException):
        status = raised.status_code
        return _CODES.get(status, "invalid"), [_SAID.get(status, raised.detail)], dict(raised.headers or {})
    if isinstance(raised, DatabaseError):
        return "unavailable", ["The database can't be used just now. Try again, or ask the operator to check it."], {}
    return "internal", ["browserwatch itself failed. Its log has the details."], {}
