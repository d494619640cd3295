"""Middleware for every request and response."""

from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1_000_000

# Pictures in the picker arrive inside its JSON, hence `data:`.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class SiteMiddleware:
    """Applies the path prefix, limits the size of request bodies, and adds the security headers."""

    def __init__(self, app: ASGIApp, public_url: Callable[[], str | None]) -> None:
        self._app, self._public_url = app, public_url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A proxy may strip the prefix or pass it on.
        prefix, path = urlsplit(self._public_url() or "").path.rstrip("/"), scope["path"]
        path = path if f"{path}/".startswith(f"{prefix}/") else prefix + path
        scope.update(root_path=prefix, path=f"{prefix}/" if path == prefix else path)
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, f"The request is over {MAX_BODY_BYTES // 10**6} MB. Send less.")
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, limited, with_headers)
