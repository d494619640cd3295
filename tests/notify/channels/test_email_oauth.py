import json
from base64 import b64decode
from urllib.parse import parse_qsl

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from browserwatch.config.exporting import export
from browserwatch.config.load import load
from browserwatch.notify.channels.email import transport
from browserwatch.notify.channels.email.oauth import TokenCache
from browserwatch.notify.channels.email.settings import Smtp
from browserwatch.notify.message import SendError
from tests.notify.channels.test_email import BUYERS, certificate
from tests.notify.samples import send
from tests.receivers import Answer, HookServer, MailServer

SECRET, REFRESH = "client~Secret0123", "first/Refresh0123"


class Provider(MailServer):
    """A mail server with STARTTLS that takes only the latest token of its own endpoint."""

    def __init__(self, endpoint, authority):
        super().__init__("starttls", certificate(authority), password="unused")
        self.endpoint, self.valid, self.now = endpoint, None, 0
        endpoint.answer = self.issue

    def issue(self, request):
        self.valid = f"access.Token{len(self.endpoint.received)}"
        return Answer(body={"access_token": self.valid, "expires_in": 3600, "refresh_token": "second/Refresh0123"})

    async def auth_XOAUTH2(self, server, arguments):
        given = b64decode(arguments[1]).decode()
        if given == f"user=watch@example.com\x01auth=Bearer {self.valid}\x01\x01":
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message=f"535 5.7.3 No: {given.split()[1][:-2]} {arguments[1]}")

    @property
    def forms(self):
        return [dict(parse_qsl(request.body.decode())) for request in self.endpoint.received]

    async def send(self, **more):
        oauth = {"token_url": f"{self.endpoint.origin}/token", "client_id": "app", "client_secret": SECRET} | more
        return await send(BUYERS, smtp=self.settings | {"oauth": oauth})


@pytest.fixture
def provider(monkeypatch):
    authority = trustme.CA()
    with HookServer() as endpoint, Provider(endpoint, authority) as server, authority.cert_pem.tempfile() as path:
        server.settings["ca_file"] = path
        monkeypatch.setattr(transport, "TOKENS", TokenCache(lambda: server.now))
        yield server


async def test_a_token_from_client_credentials_is_kept_until_it_nearly_expires(provider):
    for provider.now, requests in ((0, 1), (3000, 1), (3500, 2)):
        await provider.send(scope="mail")
        assert len(provider.forms) == requests
    form = {"grant_type": "client_credentials", "client_id": "app", "client_secret": SECRET, "scope": "mail"}
    assert provider.forms == [form, form]
    assert [mail.encrypted for mail in provider.received] == [True] * 3


async def test_a_revoked_token_is_renewed_with_the_latest_refresh_token(provider):
    await provider.send(refresh_token=REFRESH)
    provider.valid = None
    await provider.send(refresh_token=REFRESH)
    assert [form["refresh_token"] for form in provider.forms] == [REFRESH, "second/Refresh0123"]
    assert len(provider.received) == 2


async def test_a_refused_token_is_not_repeated_in_the_error(provider):
    provider.endpoint.script.append(Answer(body={"access_token": "wrong.Token0123"}))
    with pytest.raises(SendError, match=r"No: \*\*\* \*\*\*\. Check `username` and `oauth`"):
        await provider.send()


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (Answer(400, {"error": "invalid_grant", "error_description": f"{SECRET} {REFRESH}"}), "permanent"),
        (Answer(200, "<html>"), "permanent"),
        (Answer(500), "temporary"),
    ],
)
async def test_the_endpoints_failures_are_never_blamed_on_the_message(provider, answer, kind):
    provider.endpoint.script.append(answer)
    with pytest.raises(SendError) as raised:
        await provider.send(refresh_token=REFRESH)
    assert (raised.value.kind, raised.value.suspect_after) == (kind, None)
    assert "0123" not in str(raised.value)


def test_its_secrets_are_masked_and_not_exported(tmp_path):
    oauth = {"token_url": "https://id.example/t", "client_id": "a", "client_secret": SECRET, "refresh_token": REFRESH}
    path = tmp_path / "monitors.yaml"
    path.write_text(json.dumps({"smtp": {"host": "m.example", "from": "a@b.example", "oauth": oauth}, "monitors": {}}))
    config = load(path)
    assert "0123" not in export(path, config).text + config.secrets.mask(f"{SECRET} {REFRESH}")


def test_secrets_are_not_sent_to_a_plain_http_endpoint():
    oauth = {"token_url": "http://id.example/t", "client_id": "a", "client_secret": SECRET}
    with pytest.raises(ValueError, match="https"):
        Smtp.model_validate({"host": "m.example", "from": "a@b.example", "oauth": oauth})
