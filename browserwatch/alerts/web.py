"""The HTTP client that receivers share. Whatever is not a success becomes a SendError."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from browserwatch import __version__
from browserwatch.alerts import statuses
from browserwatch.alerts.message import ANSWER_SECONDS, SendError

_MOST_ANSWER_BYTES = 4000


@asynccontextmanager
async def session() -> AsyncIterator[aiohttp.ClientSession]:
    try:
        async with aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=ANSWER_SECONDS),
            headers={"User-Agent": f"browserwatch/{__version__}"},
            middlewares=(_insist_on_success,),
        ) as client:
            yield client
    except aiohttp.ClientConnectorCertificateError as error:
        raise SendError(
            f"The certificate of {error.host} is not trusted: {error.certificate_error}", "permanent"
        ) from None
    except aiohttp.ClientError as error:
        raise SendError(f"The server can't be reached: {error}") from None


def proxy_for(url: str) -> str | None:
    """By HTTPS_PROXY, HTTP_PROXY and NO_PROXY."""
    parts = urlsplit(url)
    return None if proxy_bypass(parts.hostname or "") else getproxies().get(parts.scheme)


async def answer(response: aiohttp.ClientResponse) -> str:
    """The status, and the start of the body unless that is a web page."""
    body = (await response.content.read(_MOST_ANSWER_BYTES)).decode(errors="replace").strip()
    return f"{response.status} {body if body and not body.startswith('<') else response.reason}"


async def _insist_on_success(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """Redirects too are errors: following one would turn the POST into a GET that succeeds and delivers nothing."""
    response = await send(request)
    if response.status < 300:
        return response
    async with response:
        trouble, said = statuses.trouble(response.status), await answer(response)
    advice = " Check the receiver's address and credentials." if trouble == "permanent" else ""
    raise SendError(f"The server answered {said.rstrip('.')}.{advice}", trouble, statuses.retry_after(response.headers))
