"""Joins the pages, the API and the probes into one application."""

from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from browserwatch import __version__
from browserwatch.actions import Actions
from browserwatch.web import auth, pages, probes
from browserwatch.web.access import Caller
from browserwatch.web.api import drafts, feed, monitors, receivers, snapshots, users
from browserwatch.web.errors import ErrorAnswer, handle_errors
from browserwatch.web.links import API
from browserwatch.web.middleware import Middleware


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: MutableMapping[str, Any]) -> Response:
        """They may be kept, if they are asked about each time: an upgrade then shows at once."""
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def create_app(actions: Actions) -> FastAPI:
    app = FastAPI(
        title="browserwatch",
        version=__version__,
        summary="Monitors, their snapshots, receivers and users.",
        openapi_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.actions = actions
    app.add_middleware(Middleware, public_url=lambda: actions.service.config.settings.server.public_url)
    handle_errors(app)
    app.include_router(probes.router)
    on_the_leader = [Depends(probes.must_lead)]
    for outside in (auth, pages):
        app.include_router(outside.router, dependencies=on_the_leader)
    refusals: dict[int | str, dict[str, Any]] = {"4XX": {"model": ErrorAnswer, "description": "Refused."}}
    for part in (monitors, snapshots, feed, receivers, users, drafts):
        app.include_router(part.router, prefix=API, responses=refusals, dependencies=on_the_leader)
    app.mount("/static", _Assets(directory=Path(__file__).with_name("static")))

    @app.get(f"{API}/openapi.json", include_in_schema=False)
    async def openapi(request: Request, user: Caller) -> Response:
        return JSONResponse(app.openapi() | {"servers": [{"url": request.scope["root_path"] or "/"}]})

    return app
