"""Alertmanager's receivers, as the people behind them see it."""

from dataclasses import dataclass
from typing import Any

from tests.programs import eventually
from tests.receivers import HookServer, Mail, MailServer


@dataclass(frozen=True)
class Team:
    alertmanager: str
    slack: HookServer
    mail: MailServer

    def posts(self) -> list[dict[str, Any]]:
        return [request.json["attachments"][0] for request in self.slack.received]

    def titles(self) -> list[str]:
        return sorted(post["title"] for post in self.posts())

    def subjects(self) -> list[str]:
        return sorted(mail.subject for mail in self.mail.received)

    def wait_for(self, words: str) -> tuple[dict[str, Any], Mail]:
        """The first Slack post and the first mail with these words in their headlines."""
        post = eventually(lambda: [one for one in self.posts() if words in one["title"]])
        mail = eventually(lambda: [one for one in self.mail.received if words in one.subject])
        return post[0], mail[0]
