"""A receiver: where alerts go, as users configure it. What differs by kind comes from the registry of channels."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, TypeAdapter, ValidationError, create_model, model_validator

from browserwatch.model.durations import parse_duration
from browserwatch.model.fields import Cron, Model
from browserwatch.model.message_templates import MessageTemplate
from browserwatch.model.secrets import SECRET_NAME
from browserwatch.notify.channels import CHANNELS
from browserwatch.notify.channels.channel import Channel
from browserwatch.notify.channels.secret_formats import SecretFormat
from browserwatch.notify.quiet_hours import parse_quiet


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


def _quiet_hours(written: str) -> str:
    parse_quiet(written)
    return written


if TYPE_CHECKING:
    _KindFields = Model
else:
    _KindFields = create_model(
        "KindFields", __base__=Model, **{kind: (one.settings_type | None, None) for kind, one in CHANNELS.items()}
    )


class Receiver(_KindFields):
    """It has one optional key for each channel, of which exactly one is set, and the keys that all kinds share."""

    # A cron schedule, or seconds.
    digest: Annotated[str | float | None, BeforeValidator(_cron_or_seconds)] = None
    quiet: Annotated[str, AfterValidator(_quiet_hours)] | None = None
    message: MessageTemplate | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        given = [kind for kind in CHANNELS if getattr(self, kind)]
        if not given:
            raise ValueError(f"This receiver leads nowhere. Add one of: {', '.join(CHANNELS)}.")
        if len(given) > 1:
            raise ValueError(f"A receiver is of one kind. Move `{given[1]}` to a receiver of its own.")
        if self.digest and self.channel.has_template(self.settings):
            raise ValueError("A `body` is sent for each check, so it can't hold a digest. Remove one of the two.")
        return self

    @property
    def has_template(self) -> bool:
        return bool(self.message) or self.channel.has_template(self.settings)

    @property
    def kind(self) -> str:
        return next(kind for kind in CHANNELS if getattr(self, kind))

    @property
    def channel(self) -> Channel[Any]:
        return CHANNELS[self.kind]

    @property
    def settings(self) -> Any:
        """The settings of its kind, such as a `Slack`."""
        return getattr(self, self.kind)

    @property
    def destination(self) -> str:
        return self.channel.destination(self.settings)

    @property
    def recipients(self) -> tuple[str, ...]:
        return self.channel.recipients(self.settings)

    @property
    def recipient_count(self) -> int:
        return self.channel.recipient_count(self.settings)

    def secrets(self) -> list[str]:
        """Returns the strings in it that must appear in no output."""
        texts = _texts(self.model_dump(mode="json", by_alias=True), ())
        return [part for path, text in texts if (secret := secret_format_at(path)) for part in secret.parts(text)]


def secret_format_at(path: Sequence[object]) -> SecretFormat | None:
    """Returns how the text at a path inside a receiver, such as ("slack", "token"), is masked, or None if it isn't."""
    channel = CHANNELS.get(str(path[0])) if path else None
    key = channel.keys.get(str(path[1]) if path[1:] else "") if channel else None
    secret = key.secret if key else None
    is_exempt = secret and secret.by_name and not any(SECRET_NAME.search(str(name)) for name in path[2:])
    return None if is_exempt else secret


def admin_only_message(channel: Channel[Any]) -> str:
    """Returns the error for an ordinary user who has chosen a kind that only administrators may use."""
    others = ", ".join(one.label for one in CHANNELS.values() if not one.admin_only)
    return f"{channel.label} is for administrators only. Use one of: {others}."


def schema_descriptions() -> dict[str, dict[str, str]]:
    """Returns the description of each key, by the name of the model that has it."""
    shared = {
        "digest": "One message for all that has happened: a duration, or a cron schedule in quotes.",
        "quiet": "Hours in which alerts wait, like 22:00-07:00, in the top-level `timezone`.",
        "message": "A template for the news, for monitors that have none of their own.",
    }
    return {
        "Receiver": {kind: channel.description for kind, channel in CHANNELS.items()} | shared,
    } | {
        channel.settings_type.__name__: {name: key.description for name, key in channel.keys.items()}
        for channel in CHANNELS.values()
        if "" not in channel.keys
    }


def _texts(node: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yields each string in a JSON tree, with the keys that lead to it."""
    if isinstance(node, dict):
        for key, value in node.items():
            yield from _texts(value, (*path, key))
    elif isinstance(node, list):
        for item in node:
            yield from _texts(item, path)
    elif isinstance(node, str):
        yield path, node
