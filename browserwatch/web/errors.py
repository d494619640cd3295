"""Turns exceptions into responses: one JSON shape in the API, and one error page elsewhere."""

from typing import Literal

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from browserwatch.model.text import one_line
from browserwatch.model.users import RequestError, RequestErrorCode
from browserwatch.storage.database import DatabaseError
from browserwatch.web.links import API, current_page_link, link, request_path
from browserwatch.web.templating import page

ErrorCode = Literal[RequestErrorCode, "method_not_allowed", "unavailable", "internal"]
HTTP_STATUSES: dict[ErrorCode, int] = {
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
_CODES = {status: code for code, status in HTTP_STATUSES.items()}
_MESSAGES = {
    400: "The request's body can't be read. Send JSON in UTF-8.",
    404: "There is nothing at this address.",
    405: "This address doesn't take that method.",
}


class Error(BaseModel):
    code: ErrorCode
    message: str = Field(description="For people: the cause and the fix.")
    problems: list[str] = Field(description="The same, one problem at a time.")


class ErrorResponse(BaseModel):
    error: Error


def handle_errors(app: FastAPI) -> None:
    for kind in (RequestError, RequestValidationError, HTTPException, DatabaseError, Exception):
        app.add_exception_handler(kind, _error_response)


async def _error_response(request: Request, error: Exception) -> Response:
    code, problems, headers = _describe(error)
    # A problem may quote the request, which may hold anything.
    problems = [one_line(problem, 1000) for problem in problems]
    path = request_path(request)
    if path.startswith(f"{API}/"):
        if code == "unauthorized":
            headers["WWW-Authenticate"] = 'Basic realm="browserwatch"' if path.endswith("/changes.atom") else "Bearer"
        answer = ErrorResponse(error=Error(code=code, message=" ".join(problems), problems=problems))
        return JSONResponse(answer.model_dump(), HTTP_STATUSES[code], headers)
    if code == "unauthorized":
        return RedirectResponse(
            link(request, "/sign-in", next=current_page_link(request) if path != "/" else None), 303
        )
    response = page(request, "error.html", HTTP_STATUSES[code], code=code, problems=problems)
    response.headers.update(headers)
    return response


def _describe(error: Exception) -> tuple[ErrorCode, list[str], dict[str, str]]:
    """Returns an exception's error code, messages and response headers."""
    if isinstance(error, RequestError):
        headers = {"Retry-After": str(int(error.retry_after))} if error.retry_after else {}
        return error.code, list(error.problems), headers
    if isinstance(error, RequestValidationError):
        where = ((".".join(map(str, one["loc"][1:])) or one["loc"][0], one) for one in error.errors()[:20])
        messages = [
            _MESSAGES[400] if one["type"] == "json_invalid" else f"`{key}`: {one['msg']}." for key, one in where
        ]
        return "invalid", messages, {}
    if isinstance(error, HTTPException):
        status = error.status_code
        return _CODES.get(status, "invalid"), [_MESSAGES.get(status, error.detail)], dict(error.headers or {})
    if isinstance(error, DatabaseError):
        return "unavailable", ["The database can't be used just now. Try again, or ask the operator to check it."], {}
    return "internal", ["browserwatch itself failed. Its log has the details."], {}
