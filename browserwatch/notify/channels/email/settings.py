"""The settings of an email receiver, and of the mail server that all of them share."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from browserwatch.model.fields import AnyCase, Model, OneOrMore
from browserwatch.notify.channels.validation import matching

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_ADDRESS = r"[\w!#$%&'*+/=?^`{|}~-]+(?:\.[\w!#$%&'*+/=?^`{|}~-]+)*@[\w-]+(?:\.[\w-]+)*"
_MAILBOX = re.compile(rf'(?P<bare>{_ADDRESS})|"?(?P<name>[^<>"]*?)"? *<(?P<address>{_ADDRESS})>')


def split_mailbox(mailbox: str) -> tuple[str, str]:
    """Returns the name, which may be empty, and the address in `Name <address>` or a bare address."""
    parts = _MAILBOX.fullmatch(mailbox.strip())
    if not parts or not mailbox.strip().isprintable():
        raise ValueError(
            f"{mailbox!r} is not one email address. Write it like buyer@example.com, and several as a list in [ ]."
        )
    return parts["name"] or "", parts["bare"] or parts["address"]


def _mailbox(mailbox: str) -> str:
    split_mailbox(mailbox)
    return mailbox.strip()


_Mailbox = Annotated[str, AfterValidator(_mailbox)]
_Host = Annotated[
    str,
    matching(
        r"[\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]+", "Give the server's name alone, and its port as `port`."
    ),
]


class Email(Model):
    to: Annotated[tuple[_Mailbox, ...], OneOrMore] = Field(min_length=1)

    @property
    def addresses(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(split_mailbox(mailbox)[1] for mailbox in self.to))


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


SMTP_DESCRIPTIONS = {
    "host": "The server's name.",
    "port": "Default 587, 465 or 25, by `security`.",
    "security": "How the connection is encrypted. Default starttls.",
    "from": "The sender's address.",
    "username": "Goes with `password`.",
    "password": "Best given as ${NAME}.",
    "ca_file": "A PEM file of the authorities to trust.",
}
