"""Where alerts go, as users configure it."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError, model_validator

from browserwatch.model.durations import parse_duration
from browserwatch.model.fields import AnyCase, Cron, HttpUrl, Model, OneOrMore

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_ADDRESS = r"[\w!#$%&'*+/=?^`{|}~-]+(?:\.[\w!#$%&'*+/=?^`{|}~-]+)*@[\w-]+(?:\.[\w-]+)*"
_MAILBOX = re.compile(rf'(?P<bare>{_ADDRESS})|"?(?P<name>[^<>"]*?)"? *<(?P<address>{_ADDRESS})>')
# Long, or shorter with a digit: ordinary words in a URL's path must not be masked wherever they appear.
_TOKEN = re.compile(r"[\w-]{16,}|(?=[\w-]*\d)[\w-]{8,}")


def split_mailbox(mailbox: str) -> tuple[str, str]:
    """The name, which may be empty, and the address in `Name <address>` or a bare address."""
    parts = _MAILBOX.fullmatch(mailbox.strip())
    if not parts or not mailbox.strip().isprintable():
        raise ValueError(
            f"{mailbox!r} is not one email address. Write it like buyer@example.com, and several as a list in [ ]."
        )
    return parts["name"] or "", parts["bare"] or parts["address"]


def _mailbox(mailbox: str) -> str:
    split_mailbox(mailbox)
    return mailbox.strip()


def _matching(pattern: str, advice: str) -> AfterValidator:
    """The advice never repeats what was typed, which may be a secret."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text.strip()):
            raise ValueError(advice)
        return text.strip()

    return AfterValidator(check)


def _cron_or_seconds(given: Any) -> Any:
    try:
        return None if given is None else parse_duration(given)
    except ValueError:
        if len(str(given).split()) < 3:
            raise ValueError(
                f'{given!r} is not a schedule. Write a duration like 6h, or a cron schedule like "0 8 * * *".'
            ) from None
    try:
        return TypeAdapter(Cron).validate_python(str(given))
    except ValidationError as error:
        raise error.errors()[0]["ctx"]["error"] from None


def _url_secrets(url: str, host_is_secret: bool = False) -> list[str]:
    """The whole URL, and the parts that a server or a library might repeat on their own."""
    authority, rest = re.split(r"(?=[/?#])|$", url.partition("://")[2], maxsplit=1)
    credentials, _, host = authority.rpartition("@")
    password = credentials.partition(":")[2]
    tokens = _TOKEN.findall(unquote(f"{credentials} {host if host_is_secret else ''} {rest}"))
    return list(filter(None, [url, password, unquote(password), *tokens]))


_Mailbox = Annotated[str, AfterValidator(_mailbox)]
_BotToken = Annotated[str, _matching(r"xox[!-~]+", "This is not a Slack token. Use the bot token, which starts xoxb-.")]
_Channel = Annotated[str, _matching(r"\S+", 'Give a channel\'s ID, or its name in quotes, like "#prices".')]
_Host = Annotated[
    str,
    _matching(
        r"[\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]+", "Give the server's name alone, and its port as `port`."
    ),
]
_AppriseUrl = Annotated[str, _matching(r"\w+://.*", "This is not an Apprise URL. Write it like ntfys://ntfy.sh/topic.")]


class Slack(Model):
    webhook_url: HttpUrl | None = None
    token: _BotToken | None = None
    channel: _Channel | None = None
    api_url: HttpUrl = "https://slack.com/api/"

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if self.webhook_url and self.token:
            raise ValueError("`webhook_url` and `token` are two ways to reach Slack. Keep one of them.")
        if self.webhook_url and self.channel:
            raise ValueError("A webhook posts to the channel that it was made for. Remove `channel`, or use `token`.")
        if not self.webhook_url and not self.token:
            raise ValueError("Slack can't be reached yet. Add `webhook_url`, or `token` and `channel`.")
        if self.token and not self.channel:
            raise ValueError('A token needs a channel to post to. Add one in quotes, like `channel: "#prices"`.')
        return self


class Email(Model):
    to: Annotated[tuple[_Mailbox, ...], OneOrMore] = Field(min_length=1)

    @property
    def addresses(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(split_mailbox(mailbox)[1] for mailbox in self.to))


class Webhook(Model):
    url: HttpUrl


class Smtp(Model):
    host: _Host
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    security: Annotated[Literal["starttls", "tls", "none"], AnyCase] = "starttls"
    sender: _Mailbox = Field(alias="from")
    username: str | None = None
    password: str | None = None
    ca_file: str | None = None

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if bool(self.username) != bool(self.password):
            raise ValueError("`username` and `password` go together. Give both, or neither.")
        if self.port == _PORTS["tls"] and self.security != "tls":
            raise ValueError("Port 465 speaks TLS from the start. Add `security: tls`, or use port 587.")
        return self

    @property
    def chosen_port(self) -> int:
        return self.port or _PORTS[self.security]


class Receiver(Model):
    """Each key but `digest` is a kind of receiver, and the name of the module in alerts/ that sends to it."""

    slack: Slack | None = None
    email: Email | None = None
    webhook: Webhook | None = None
    apprise: _AppriseUrl | None = None
    # A cron schedule, or seconds.
    digest: Annotated[str | float | None, BeforeValidator(_cron_or_seconds)] = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        given = [kind for kind in _KINDS if getattr(self, kind)]
        if not given:
            raise ValueError(f"This receiver leads nowhere. Add one of: {', '.join(_KINDS)}.")
        if len(given) > 1:
            raise ValueError(f"A receiver is of one kind. Move `{given[1]}` to a receiver of its own.")
        return self

    @property
    def kind(self) -> str:
        return next(kind for kind in _KINDS if getattr(self, kind))

    def secrets(self) -> list[str]:
        """The strings in it that must appear in no output."""
        if self.slack:
            return [self.slack.token] if self.slack.token else _url_secrets(self.slack.webhook_url or "")
        if self.webhook:
            return _url_secrets(self.webhook.url)
        return _url_secrets(self.apprise, host_is_secret=True) if self.apprise else []


_KINDS = [key for key in Receiver.model_fields if key != "digest"]
