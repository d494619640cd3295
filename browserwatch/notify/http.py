"""The HTTP client that receivers share. Whatever is not a success becomes a SendError."""

import asyncio
import json
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from browserwatch import __version__
from browserwatch.model.address_policy import AddressPolicy
from browserwatch.notify import http_statuses
from browserwatch.notify.message import ANSWER_SECONDS, SendError

_MAX_ANSWER_BYTES = 4000
_HOST = ContextVar("the host that a request is for", default="")


@dataclass(frozen=True, slots=True)
class HttpResponse:
    # The status, and the start of the body unless that is a web page.
    text: str
    is_page: bool


class _Guard:
    """Judges the very address that a socket is about to connect to, however its name came to resolve."""

    def __init__(self, address_policy: AddressPolicy | None) -> None:
        self._address_policy = address_policy
        self.refused: str | None = None

    async def note_host(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        _HOST.set(request.url.raw_host or "")
        return await send(request)

    def open_socket(self, address: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, (ip, *_) = address
        with suppress(ValueError):  # such as 2130706433, which the system would take for an address
            if self._address_policy is None or self._address_policy.permits(_HOST.get(), str(ip)):
                return socket.socket(family, kind, protocol)
        self.refused = _HOST.get()
        raise PermissionError


@asynccontextmanager
async def session(address_policy: AddressPolicy | None) -> AsyncIterator[aiohttp.ClientSession]:
    guard = _Guard(address_policy)
    try:
        async with aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=ANSWER_SECONDS),
            headers={"User-Agent": f"browserwatch/{__version__}"},
            connector=aiohttp.TCPConnector(socket_factory=guard.open_socket),
            middlewares=(guard.note_host, _insist_on_success),
        ) as client:
            yield client
    except aiohttp.ClientConnectorCertificateError as error:
        raise SendError(
            f"The certificate of {error.host} is not trusted: {error.certificate_error}", "permanent"
        ) from None
    except aiohttp.ClientError as error:
        if guard.refused:
            advice = "Use a public one, or ask the operator to list it in `server.allow_hosts`."
            raise SendError(f"forbidden: {guard.refused} is not a public address. {advice}", "permanent") from None
        raise SendError(f"The server can't be reached: {error}") from None


def proxy_for(url: str, address_policy: AddressPolicy | None) -> str | None:
    """By HTTPS_PROXY, HTTP_PROXY and NO_PROXY. What is confined goes direct, as a proxy would hide the address."""
    parts = urlsplit(url)
    return None if address_policy or proxy_bypass(parts.hostname or "") else getproxies().get(parts.scheme)


async def post(url: str, payload: object, address_policy: AddressPolicy | None) -> HttpResponse:
    body = await asyncio.to_thread(lambda: json.dumps(payload, ensure_ascii=False).encode())
    headers, proxy = {"Content-Type": "application/json"}, proxy_for(url, address_policy)
    async with session(address_policy) as client, client.post(url, data=body, headers=headers, proxy=proxy) as response:
        return await _answer(response)


async def _answer(response: aiohttp.ClientResponse) -> HttpResponse:
    body = (await response.content.read(_MAX_ANSWER_BYTES)).decode(errors="replace").strip()
    is_page = body.startswith("<")
    return HttpResponse(f"{response.status} {response.reason if is_page or not body else body}", is_page)


async def _insist_on_success(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """Redirects too are errors: following one would turn the POST into a GET that succeeds and delivers nothing."""
    response = await send(request)
    if response.status < 300:
        return response
    async with response:
        trouble, said = http_statuses.trouble(response.status), (await _answer(response)).text
    advice = " Check the receiver's address and credentials." if trouble == "permanent" else ""
    raise SendError(
        f"The server answered {said.rstrip('.')}.{advice}", trouble, http_statuses.retry_after(response.headers)
    )
