"""The base model and the validated field types that all configuration is built from."""

import hashlib
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from browserwatch.model.durations import parse_duration
from browserwatch.model.patterns import compile_json_path, compile_regex


class Model(BaseModel):
    """An immutable part of the configuration. Unknown keys are refused, and errors never quote the input."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
        hide_input_in_errors=True,
    )

    def fingerprint(self, include: Iterable[str] | None = None, exclude: set[str] | None = None) -> str:
        """Returns a digest of the chosen keys. Defaults are left out, so it survives releases that add keys."""
        included = None if include is None else set(include)
        written = self.model_dump_json(include=included, exclude=exclude, exclude_defaults=True)
        return hashlib.sha256(written.encode()).hexdigest()[:16]


def as_list(given: Any) -> Any:
    """Wraps a single item in a list, so that users can write one item where a list is expected."""
    return given if isinstance(given, list | tuple) else [given]


def in_capitals(given: Any) -> Any:
    """Upper-cases a keyword such as POST. It goes before `AnyCase` in a field's type, and so runs after it."""
    return given.upper() if isinstance(given, str) else given


def in_any_case(given: Any) -> Any:
    """Trims and lower-cases text, so that a keyword can be written in any letter case."""
    return given.strip().lower() if isinstance(given, str) else given


def checked_url(url: str) -> str:
    """Returns a web address without the space around it, or raises ValueError."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", parts.netloc) or re.search(r"[\x00-\x1f]", url):
        raise ValueError("This is not a web address. Write it in full, like https://example.com/page.")
    return url


def _selector(selector: str) -> str:
    selector = selector.strip()
    if not selector:
        raise ValueError("The selector is empty. Give CSS such as .price, or XPath such as //h1.")
    bare = re.sub(r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", "", selector)
    if bare.count("(") != bare.count(")") or bare.count("[") != bare.count("]") or re.search("[\"']", bare):
        raise ValueError(f"The selector {selector!r} has a bracket or quote that is never closed. Close it.")
    return selector


def _regex(pattern: str) -> str:
    compile_regex(pattern)
    return pattern


def _json_path(path: str) -> str:
    compile_json_path(path)
    return path


@lru_cache(maxsize=1024)
def _cron(expression: str) -> str:
    try:
        if len(expression.split()) != 5:
            raise CronSimError("wrong number of fields")
        next(CronSim(expression, datetime(2000, 1, 1, tzinfo=UTC)))
    except (CronSimError, StopIteration) as error:
        why = str(error).lower() or "it never comes round"
        raise ValueError(
            f'{expression!r} is not a cron schedule ({why}). Write five fields, like "0 8 * * *".'
        ) from None
    return expression


@lru_cache(maxsize=1024)
def _timezone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.lower():
                return known
    raise ValueError(f"{name!r} is not a time zone. Use a name such as Europe/Berlin or UTC.")


def _name(name: str) -> str:
    if not re.fullmatch(r"[^/]{1,200}", name) or not name.isprintable() or name != name.strip():
        raise ValueError(f"{name!r} can't be a name. Use 1 to 200 printable characters, without a slash.")
    return name


OneOrMore = BeforeValidator(as_list)
AnyCase = BeforeValidator(in_any_case)

Duration = Annotated[float, BeforeValidator(parse_duration, json_schema_input_type=str | float)]
HttpUrl = Annotated[str, AfterValidator(checked_url)]
Selector = Annotated[str, AfterValidator(_selector)]
Regex = Annotated[str, AfterValidator(_regex)]
JsonPath = Annotated[str, AfterValidator(_json_path)]
Cron = Annotated[str, AfterValidator(_cron)]
Timezone = Annotated[str, AfterValidator(_timezone)]
Name = Annotated[str, AfterValidator(_name)]
