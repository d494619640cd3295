"""/healthz and /metrics, which need no account."""

import asyncio
import gzip
import hmac

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from browserwatch.metrics import CONTENT_TYPE
from browserwatch.web.access import TheDesk

router = APIRouter(include_in_schema=False)


@router.api_route("/healthz", methods=["GET", "HEAD"])
async def health(desk: TheDesk) -> Response:
    ailment = await desk.service.ailment()
    return PlainTextResponse(f"{ailment or 'ok'}\n", 503 if ailment else 200)


@router.get("/metrics")
async def metrics(request: Request, desk: TheDesk) -> Response:
    token = desk.service.config.settings.server.metrics_token
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if token and not (scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode())):
        return PlainTextResponse("Send `Authorization: Bearer TOKEN`.\n", 401, {"WWW-Authenticate": "Bearer"})
    text = await desk.service.scrape()
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(text, media_type=CONTENT_TYPE)
    packed = await asyncio.to_thread(gzip.compress, text, 1)
    return Response(packed, media_type=CONTENT_TYPE, headers={"Content-Encoding": "gzip"})
