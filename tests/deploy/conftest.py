import ssl
from collections.abc import Iterator
from pathlib import Path

import pytest
import trustme
from aiosmtpd.smtp import SMTP

from tests.deploy import programs
from tests.deploy.team import Team
from tests.receivers import HookServer, MailServer


@pytest.fixture
def team(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Team]:
    # Alertmanager answers only the usual prompts, which aren't aiosmtpd's.
    monkeypatch.setattr(SMTP, "AuthLoginUsernameChallenge", "Username:")
    monkeypatch.setattr(SMTP, "AuthLoginPasswordChallenge", "Password:")
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with (
        HookServer() as slack,
        MailServer("starttls", tls, programs.SMTP_PASSWORD) as mail,
        programs.alertmanager(tmp_path, slack, mail, tmp_path / "authority.pem") as address,
    ):
        yield Team(address, slack, mail)
