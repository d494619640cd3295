"""Gets OAuth 2 access tokens for a mail server, and keeps each until shortly before it expires."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from browserwatch.net.exact_urls import exact_url
from browserwatch.notify import http, http_statuses
from browserwatch.notify.channels.email.settings import OAuth
from browserwatch.notify.message import SendError

_RENEW_EARLY_SECONDS = 120
# For a server that doesn't say how long its token lasts.
_DEFAULT_LIFETIME_SECONDS = 600


@dataclass(frozen=True, slots=True, repr=False)
class _Grant:
    access_token: str
    # The server may replace the refresh token each time that it is used.
    refresh_token: str | None
    renew_at: float


class TokenCache:
    """The tokens of this process. They are never stored."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._grants: dict[OAuth, _Grant] = {}

    def is_fresh(self, oauth: OAuth) -> bool:
        """Returns whether `access_token` would answer without asking the server."""
        return oauth in self._grants and self._clock() < self._grants[oauth].renew_at

    async def access_token(self, oauth: OAuth, renew: bool = False) -> str:
        """Returns a token that has not expired, or raises SendError."""
        if renew or not self.is_fresh(oauth):
            known = self._grants.get(oauth)
            refresh_token = known.refresh_token if known else oauth.refresh_token
            asked_at, answer = self._clock(), await _request_token(oauth, refresh_token)
            stated = str(answer.get("expires_in"))
            lifetime = int(stated) if stated.isdecimal() else _DEFAULT_LIFETIME_SECONDS
            self._grants[oauth] = _Grant(
                answer["access_token"],
                refresh_token and str(answer.get("refresh_token") or refresh_token),
                asked_at + lifetime - _RENEW_EARLY_SECONDS,
            )
        return self._grants[oauth].access_token

    def secrets(self, oauth: OAuth) -> list[str]:
        """Returns the tokens that the server has issued, which must appear in no output."""
        grant = self._grants.get(oauth)
        return [grant.access_token, grant.refresh_token or ""] if grant else []


async def _request_token(oauth: OAuth, refresh_token: str | None) -> dict[str, Any]:
    """Returns the token endpoint's answer (RFC 6749, 4.4 and 6). No failure here is the message's fault."""
    form = {
        "grant_type": "refresh_token" if refresh_token else "client_credentials",
        "client_id": oauth.client_id,
        "client_secret": oauth.client_secret,
        "refresh_token": refresh_token,
        "scope": oauth.scope,
    }
    given, proxy = {name: text for name, text in form.items() if text}, http.proxy_for(oauth.token_url, None)
    try:
        async with (
            http.session(None) as client,
            client.post(exact_url(oauth.token_url), data=given, proxy=proxy) as response,
        ):
            answer = json.loads(await response.read())
    except SendError as error:
        text = f"No OAuth token could be had. {str(error).removesuffix(http_statuses.CHECK_THE_RECEIVER)}"
        if error.kind == "temporary":
            raise SendError(text, retry_after=error.retry_after) from None
        raise SendError(f"Check `smtp.oauth`. {text}", "permanent") from None
    except ValueError:
        answer = None
    if not isinstance(answer, dict) or not isinstance(answer.get("access_token"), str):
        raise SendError("The answer of `token_url` holds no access token. Check `smtp.oauth`.", "permanent")
    return answer
