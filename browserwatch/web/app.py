"""The routes."""

import asyncio
import gzip
import hmac

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse

from browserwatch import __version__
from browserwatch.metrics import CONTENT_TYPE
from browserwatch.service.running import Service


def create_app(service: Service) -> FastAPI:
    app = FastAPI(title="browserwatch", version=__version__, openapi_url=None)

    @app.get("/")
    async def index() -> Response:
        return PlainTextResponse(f"browserwatch {__version__}\n\n/metrics\n/healthz\n")

    @app.api_route("/healthz", methods=["GET", "HEAD"])
    async def health() -> Response:
        ailment = await service.ailment()
        return PlainTextResponse(f"{ailment or 'ok'}\n", 503 if ailment else 200)

    @app.get("/metrics")
    async def metrics(request: Request) -> Response:
        token = service.config.settings.server.metrics_token
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if token and not (scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode())):
            return PlainTextResponse("Send `Authorization: Bearer TOKEN`.\n", 401, {"WWW-Authenticate": "Bearer"})
        text = await service.scrape()
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return Response(text, media_type=CONTENT_TYPE)
        packed = await asyncio.to_thread(gzip.compress, text, 1)
        return Response(packed, media_type=CONTENT_TYPE, headers={"Content-Encoding": "gzip"})

    return app
