"""Compares URLs: same origin and same site."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


def origin(url: str) -> str:
    """As a browser writes it."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    host = f"[{host}]" if ":" in host else host if host.isascii() else host.encode("idna").decode()
    port = "" if parts.port in (None, {"http": 80, "https": 443}.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def bare(url: str) -> str:
    """Without credentials, query or fragment."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def same_site(one: str, other: str) -> bool:
    first, second = urlsplit(one).hostname or "", urlsplit(other).hostname or ""
    return first == second or _site(first) == _site(second)


@lru_cache(maxsize=4096)
def _site(host: str) -> str:
    is_address = ":" in host or host.rpartition(".")[2].isdigit()
    return host if is_address else _suffixes().privatesuffix(host) or host


@cache
def _suffixes() -> PublicSuffixList:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
