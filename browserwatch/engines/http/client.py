"""Fetches a document with no browser."""

import codecs
import re
import ssl
from collections.abc import Sequence

import aiohttp
from yarl import URL

from browserwatch import __version__
from browserwatch.engines.documents import Document, refuse_unreadable, too_large
from browserwatch.model import limits
from browserwatch.model.errors import ReadError
from browserwatch.model.monitor import Monitor
from browserwatch.net.connector import GuardedConnector
from browserwatch.net.proxies import system_proxy

_MAX_REDIRECTS = 20
_MAX_HEADER = 65536
_DECLARED_CHARSET = re.compile(rb"""<(?:\?xml[^<>]*encoding|meta[^<>]*charset)=["']?([\w-]+)""", re.IGNORECASE)


class HttpClient:
    """Makes monitors' GET requests over connections that are kept open between checks."""

    def __init__(self) -> None:
        self._connector = aiohttp.TCPConnector(limit=0)

    async def close(self) -> None:
        await self._connector.close()

    async def fetch(
        self, monitor: Monitor, url: str, extra_headers: dict[str, str], cookies: Sequence[tuple[str, str]] = ()
    ) -> Document:
        """Returns the final response, or raises ReadError. `cookies` go to the origin of `url`, and none is kept."""
        common = {"User-Agent": monitor.user_agent or f"browserwatch/{__version__}"}
        if monitor.locale:
            common["Accept-Language"] = monitor.locale
        try:
            async with aiohttp.ClientSession(
                connector=GuardedConnector(monitor.address_policy) if monitor.address_policy else self._connector,
                connector_owner=monitor.address_policy is not None,
                cookie_jar=aiohttp.CookieJar(unsafe=True, quote_cookie=False),
                headers=common,
                timeout=aiohttp.ClientTimeout(),
                max_field_size=_MAX_HEADER,
            ) as session:
                return await _follow_redirects(session, monitor, URL(url), extra_headers, cookies)
        except (aiohttp.ClientSSLError, ssl.SSLError) as error:
            why = getattr(getattr(error, "certificate_error", error), "verify_message", "the handshake failed")
            raise ReadError(
                "tls", f"The secure connection failed: {why}. For your own server, set `verify_tls: false`."
            ) from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            why = getattr(error, "message", None) or str(error) or type(error).__name__
            raise ReadError("network", f"The request failed: {why}. Check `url`, and that the site is up.") from None


async def _follow_redirects(
    session: aiohttp.ClientSession,
    monitor: Monitor,
    url: URL,
    extra_headers: dict[str, str],
    cookies: Sequence[tuple[str, str]],
) -> Document:
    """Follows redirects itself, because aiohttp would send the monitor's headers on to other origins."""
    own_origin, first_origin = URL(monitor.url).origin(), url.origin()
    for _ in range(_MAX_REDIRECTS):
        if url.scheme not in ("http", "https"):
            raise ReadError("unsupported", "The site redirected to something that is not a web address. Check `url`.")
        is_own_origin = url.origin() == own_origin
        sent = (monitor.cookies if is_own_origin else {}) | dict(cookies if url.origin() == first_origin else ())
        async with session.get(
            url,
            headers=extra_headers | (monitor.own_headers if is_own_origin else {}),
            cookies=sent or None,
            proxy=None if monitor.address_policy else monitor.proxy or system_proxy(str(url)),
            ssl=monitor.verify_tls,
            allow_redirects=False,
        ) as response:
            if response.status not in (301, 302, 303, 307, 308) or "Location" not in response.headers:
                return await _read_response(response)
            url = url.join(URL(response.headers["Location"]))
    raise ReadError("network", f"The site redirected over {_MAX_REDIRECTS} times. It may need a browser or a login.")


async def _read_response(response: aiohttp.ClientResponse) -> Document:
    headers = {name.lower(): value for name, value in response.headers.items()}
    if response.status < 300:
        refuse_unreadable(headers)
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > limits.RESPONSE_BYTES:
            raise too_large()
    declared = _DECLARED_CHARSET.search(body, 0, 1024)
    try:
        charset = codecs.lookup(response.charset or (declared[1].decode() if declared else "utf-8")).name
    except LookupError:
        raise ReadError("unsupported", "The answer names an unknown charset. Remove `engine: http`.") from None
    return Document(str(response.url), response.status, headers, bytes(body), charset)
