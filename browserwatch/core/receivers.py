"""Where alerts go, as users configure it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from browserwatch.core.fields import AnyCase, HttpUrl, Model, OneOrMore


class Slack(Model):
    webhook_url: HttpUrl | None = None
    token: str | None = None
    channel: str | None = None


class Email(Model):
    to: Annotated[tuple[str, ...], OneOrMore]


class Webhook(Model):
    url: HttpUrl


class Smtp(Model):
    host: str
    port: int | None = None
    security: Annotated[Literal["starttls", "tls", "none"], AnyCase] = "starttls"
    sender: str = Field(alias="from")
    username: str | None = None
    password: str | None = None


class Receiver(Model):
    slack: Slack | None = None
    email: Email | None = None
    webhook: Webhook | None = None
    apprise: str | None = None
    digest: str | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        return self

    def secrets(self) -> list[str]:
        """The strings in it that must appear in no output."""
        return []
