"""Finds the proxy that the environment names for a URL."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from browserwatch.model.urls import LOOPBACK_HOSTS


def system_proxy(url: str) -> str | None:
    """Returns the proxy set by HTTPS_PROXY, HTTP_PROXY and NO_PROXY. As in a browser, localhost needs none."""
    parts = urlsplit(url)
    proxy, host = getproxies().get(parts.scheme), parts.hostname or ""
    return proxy if proxy and host not in LOOPBACK_HOSTS and not proxy_bypass(host) else None
