"""Answers a proxy's challenge with the credentials in `http_proxy` or `https_proxy`.

Chromium follows those variables, and `no_proxy`, by itself, but drops the user name and password.
"""

from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies

from playwright.async_api import CDPSession, Error

from browserwatch.model.urls import origin

_MAX_REMEMBERED = 10_000


async def answer_proxy_challenges(session: CDPSession) -> None:
    """Serves all of a browser's tabs from now on. If no variable has credentials, no request is intercepted."""
    if not (credentials := _credentials_by_origin()):
        return
    answered: dict[str, None] = {}

    async def on_request(event: dict[str, Any]) -> None:
        with suppress(Error):  # the tab may close meanwhile
            await session.send("Fetch.continueRequest", {"requestId": event["requestId"]})

    async def on_challenge(event: dict[str, Any]) -> None:
        challenge, request = event["authChallenge"], event["requestId"]
        known = credentials.get(origin(challenge["origin"])) if challenge.get("source") == "Proxy" else None
        # A second challenge for one request means that the password is wrong.
        answer = {"response": "ProvideCredentials", **known} if known and request not in answered else None
        if answer:
            answered[request] = None
            if len(answered) > _MAX_REMEMBERED:
                del answered[next(iter(answered))]
        with suppress(Error):
            await session.send(
                "Fetch.continueWithAuth",
                {"requestId": request, "authChallengeResponse": answer or {"response": "CancelAuth"}},
            )

    session.on("Fetch.requestPaused", on_request)
    session.on("Fetch.authRequired", on_challenge)
    await session.send("Fetch.enable", {"handleAuthRequests": True})


def _credentials_by_origin() -> dict[str, dict[str, str]]:
    found = {}
    for scheme, proxy in getproxies().items():
        url = proxy if "://" in proxy else f"http://{proxy}"
        with suppress(ValueError):  # Chromium ignores a malformed variable too
            if scheme in ("http", "https", "all") and (parts := urlsplit(url)).username:
                found[origin(url)] = {"username": unquote(parts.username), "password": unquote(parts.password or "")}
    return found
