"""One watched page, with every key that users can set on it."""

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from browserwatch.model.address_policy import AddressPolicy
from browserwatch.model.fields import (
    AnyCase,
    Cron,
    Duration,
    HttpUrl,
    Model,
    Name,
    OneOrMore,
    Regex,
    Selector,
    Timezone,
)
from browserwatch.model.steps import Step
from browserwatch.model.value_spec import ValueSpec

# Set by the program, never written by a user.
INTERNAL_KEYS = frozenset({"name", "address_policy"})

_RESERVED_LABELS = ("monitor", "title", "url", "job", "instance")
_FIXED_HEADER = re.compile(r"host|content-length|te|trailer|upgrade|keep-alive|transfer-encoding|proxy-.*", re.I)
_BROWSER_ONLY = ("steps", "login", "wait_for", "exclude")
_WHAT_IS_READ = {"url", "steps", "login", "locale", "exclude", "ignore"}
_NOT_LOADING = {"name", "title", "labels", "paused", "every", "cron", "timezone", "confirm", "fail_after", "notify"}
_AFTER_LOADING = {"values", "exclude", "ignore", "wait_for"}


class HtmlChunk(Model):
    html: str = Field(pattern=r"^\s*<")


class IgnoredPattern(Model):
    regex: Regex


class BasicAuth(Model):
    username: str
    password: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_one_string(cls, given: Any) -> Any:
        return (
            dict(zip(("username", "password"), given.split(":", 1), strict=False)) if isinstance(given, str) else given
        )

    @property
    def token(self) -> str:
        return b64encode(f"{self.username}:{self.password}".encode()).decode()


class Viewport(Model):
    width: int = Field(default=1280, ge=100, le=8000)
    height: int = Field(default=720, ge=100, le=8000)

    @model_validator(mode="before")
    @classmethod
    def _from_one_string(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        if size := re.fullmatch(r"(\d+) ?[x×] ?(\d+)", given.strip().lower()):
            return {"width": size[1], "height": size[2]}
        raise ValueError(f"{given!r} is not a size. Write it like 1280x720.")


def _shaped(pattern: str, advice: str) -> AfterValidator:
    shape = re.compile(pattern)

    def check(text: str) -> str:
        if not shape.fullmatch(text):
            raise ValueError(advice)
        return text

    return AfterValidator(check)


def _unreserved(label: str) -> str:
    if label in _RESERVED_LABELS:
        raise ValueError(f"The metrics already have a label `{label}`. Choose another name, such as `my_{label}`.")
    return label


_Label = Annotated[
    str,
    _shaped(r"(?!__)[A-Za-z_][A-Za-z0-9_]*", "A label's name is letters, digits and _, and starts with a letter."),
    AfterValidator(_unreserved),
]
_Token = Annotated[str, _shaped(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+", "Leave spaces, colons and brackets out of the name.")]
_HeaderText = Annotated[str, _shaped(r"[^\x00-\x1f\x7f]*", "This must be a single line. Remove the line break.")]
_Locale = Annotated[
    str,
    BeforeValidator(lambda tag: str(tag).replace("_", "-")),
    _shaped(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*", "A locale is a language tag such as de or en-GB."),
]
_Proxy = Annotated[
    str,
    _shaped(r"(https?|socks5)://([^/\s]*@)?[^/@\s]+/?", "Write a proxy like http://host:3128 or socks5://host:1080."),
]


class Monitor(Model):
    name: str
    url: HttpUrl
    title: str | None = None
    labels: dict[_Label, str] = {}
    paused: bool = False

    every: Annotated[Duration, Field(ge=1)] = 900.0
    cron: Cron | None = None
    timezone: Timezone = "UTC"
    timeout: Annotated[Duration, Field(le=3600)] = 30.0

    wait_for: Annotated[tuple[Selector, ...], OneOrMore] = ()
    steps: tuple[Step, ...] = ()
    login: str | None = None
    exclude: Annotated[tuple[Selector | HtmlChunk, ...], OneOrMore] = ()
    ignore: Annotated[tuple[str | IgnoredPattern, ...], OneOrMore] = ()
    values: dict[Name, ValueSpec] = Field(default_factory=lambda: {"text": ValueSpec()}, min_length=1)

    confirm: bool = True
    fail_after: int = Field(default=3, ge=1)
    notify: Annotated[tuple[str, ...], OneOrMore] | None = None

    engine: Annotated[Literal["browser", "http"], AnyCase] = "browser"
    headers: dict[_Token, _HeaderText] = {}
    cookies: dict[_Token, _HeaderText] = {}
    basic_auth: BasicAuth | None = None
    user_agent: _HeaderText | None = None
    locale: _Locale | None = None
    viewport: Viewport = Viewport()
    proxy: _Proxy | None = None
    javascript: bool = True
    accept_status: Annotated[tuple[Annotated[int, Field(ge=100, le=599)], ...], OneOrMore] = ()
    verify_tls: bool = True
    address_policy: AddressPolicy | None = None

    @model_validator(mode="before")
    @classmethod
    def _lift_credentials(cls, given: Any) -> Any:
        """Credentials typed into the URL become `basic_auth`, so that the URL can be shown."""
        url = given.get("url") if isinstance(given, dict) else None
        if isinstance(url, str) and (typed := re.fullmatch(r"(https?://)([^/?#]*)@(.*)", url.strip(), re.IGNORECASE)):
            username, _, password = typed[2].partition(":")
            credentials = {"username": unquote(username), "password": unquote(password)}
            return {**given, "url": typed[1] + typed[3], "basic_auth": credentials}
        return given

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.cron and "every" in self.model_fields_set:
            raise ValueError("`every` and `cron` both set the schedule. Keep one of them.")
        if self.address_policy and self.proxy:
            raise ValueError("Only an administrator's monitor may have a `proxy`. Remove it.")
        if self.engine == "browser" and (fixed := [name for name in self.headers if _FIXED_HEADER.fullmatch(name)]):
            raise ValueError(f"A browser won't let the header `{fixed[0]}` be set. Remove it, or use `engine: http`.")
        if self.engine == "http":
            needing = [key for key in _BROWSER_ONLY if getattr(self, key)]
            needing += [spec.dom_key for spec in self.values.values() if spec.dom_key]
            if needing:
                raise ValueError(f"`{needing[0]}` needs a browser. Remove `engine: http`, or use `regex` or `json`.")
            if self.proxy and self.proxy.startswith("socks"):
                raise ValueError("A SOCKS proxy needs a browser. Remove `engine: http`, or use an http:// proxy.")
        return self

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        for digest in ("baseline_digests", "load_digest", "reading_digest"):
            copy.__dict__.pop(digest, None)  # they describe the original
        return copy

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def server(self) -> str:
        """The host, with the port if the address names one."""
        return urlsplit(self.url).netloc.lower()

    @property
    def own_headers(self) -> dict[str, str]:
        """What is sent to the monitor's own origin and nowhere else."""
        return self.headers | ({"Authorization": f"Basic {self.basic_auth.token}"} if self.basic_auth else {})

    @cached_property
    def baseline_digests(self) -> dict[str, str]:
        """For each value, a digest of what it is read from and how. A new digest starts a new baseline."""
        page = self.fingerprint(_WHAT_IS_READ)
        return {name: page + spec.fingerprint(exclude={"alert"}) for name, spec in self.values.items()}

    @cached_property
    def load_digest(self) -> str:
        """Equal for monitors that load the same page in the same way."""
        return self.fingerprint(exclude=_NOT_LOADING | _AFTER_LOADING)

    @cached_property
    def reading_digest(self) -> str:
        """Changes with any key that bears on a reading, which outdates what was learnt about the page."""
        return self.fingerprint(exclude=_NOT_LOADING)
