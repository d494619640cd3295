"""Builds links within the site, under its path prefix."""

from urllib.parse import quote, urlencode

from fastapi import Request

API = "/api/v1"


def link(request: Request, path: str, **query: object) -> str:
    """Returns a link to `path`, without the query parameters that are empty."""
    given = {name: value for name, value in query.items() if value}
    return f"{request.scope['root_path']}{path}{'?' if given else ''}{urlencode(given)}"


def request_path(request: Request) -> str:
    """Returns the request's path without the prefix."""
    return quote(request.scope["path"].removeprefix(request.scope["root_path"]), errors="replace")


def current_page_link(request: Request, **changes: object) -> str:
    """Returns a link to the requested page with some query parameters changed. An empty one is removed."""
    given = {name: value for name, value in {**request.query_params, **changes}.items() if value}
    return link(request, request_path(request)) + (f"?{urlencode(given)}" if given else "")


def absolute(request: Request, path: str) -> str:
    """Returns the full URL of `path`, for use outside the site."""
    public_url: str | None = request.app.state.actions.service.config.settings.server.public_url
    return (public_url or f"{request.url.scheme}://{request.url.netloc}").rstrip("/") + path


def item_path(collection: str, owner: str, name: str) -> str:
    return f"/{collection}/{owner}/{quote(name, safe='')}"
