"""Creates, edits, tests and deletes receivers on a user's behalf."""

from dataclasses import dataclass

from browserwatch.accounts import queries, quotas
from browserwatch.actions.throttle import Throttle
from browserwatch.config import credentials, shown, submitted
from browserwatch.config.submitted import Written
from browserwatch.model.users import RequestError, User, checked_name, must_be_editable, name_of, owner_of, qualified
from browserwatch.notify import outbox, sending
from browserwatch.notify.message import SendError
from browserwatch.notify.outbox import ReceiverStatus
from browserwatch.notify.receivers import Receiver, admin_only_message
from browserwatch.notify.sample import sample
from browserwatch.service.service import Service


@dataclass(frozen=True, slots=True)
class ReceiverView:
    """A receiver's masked settings and delivery status, for display."""

    owner: str
    name: str
    kind: str
    settings: Written
    status: ReceiverStatus


@dataclass(frozen=True, slots=True)
class ReceiverTestResult:
    """Whether a sample alert was sent, and the server's answer or the error."""

    sent: bool
    answer: str


class Receivers:
    """The operations on receivers, with their access checks and quotas."""

    def __init__(self, service: Service, throttle: Throttle) -> None:
        self._service, self._throttle = service, throttle

    def find(self, user: User, owner: str, name: str) -> str:
        """Returns the receiver's key if the user may see it, or raises RequestError. Every route looks it up here."""
        return user.key_of("receiver", owner, name, self._service.config.settings.receivers)

    def visible(self, user: User, owner: str | None) -> list[str]:
        owners = user.owners(owner)
        return sorted(key for key in self._service.config.settings.receivers if not owners or owner_of(key) in owners)

    async def describe(self, keys: list[str]) -> list[ReceiverView]:
        config = self._service.config
        statuses = await self._service.database.read(outbox.receiver_statuses)
        return [
            ReceiverView(
                owner_of(key),
                name_of(key),
                receiver.kind,
                credentials.masked(shown.receiver_settings(receiver), config.secrets_for(key)),
                statuses.get(key, ReceiverStatus()),
            )
            for key in keys
            if (receiver := config.settings.receivers.get(key))
        ]

    async def create(self, user: User, name: str, written: Written) -> str:
        key = qualified(user.name, checked_name(name))
        self._throttle.spend(user)
        await self._service.catalog.wait_for_purge(user.name, key)
        async with self._service.editing() as config:
            if key in config.settings.receivers:
                raise RequestError("conflict", f"You already have a receiver `{name}`. Choose another name.")
            await self._save(user, key, submitted.receiver_from(submitted.checked_size(written)))
        return key

    async def replace(self, user: User, key: str, edited: Written) -> None:
        must_be_editable(key)
        self._throttle.spend(user)
        async with self._service.editing() as config:
            stored = shown.receiver_settings(config.settings.receivers[self.find(user, owner_of(key), name_of(key))])
            written = credentials.unmasked(submitted.checked_size(edited), stored, config.secrets_for(key))
            await self._save(user, key, submitted.receiver_from(written))

    async def delete(self, key: str) -> None:
        """Deletes the receiver and its queued alerts, unless a monitor's `notify` names it."""
        must_be_editable(key)
        async with self._service.editing() as config:
            for monitor in config.monitors.values():
                if monitor.notify and key in config.receivers_of(monitor):
                    message = (
                        f"The monitor `{name_of(monitor.name)}` alerts this receiver. Take it off that monitor first."
                    )
                    raise RequestError("conflict", message)
            await self._service.catalog.remove("receiver", key)

    async def test(self, user: User, key: str) -> ReceiverTestResult:
        """Sends a sample at once, and stores nothing."""
        self._throttle.spend_test(user)
        config = self._service.config
        message = sample(self._service.clock(), config.settings.timezone)
        try:
            receipt = await sending.send(message, config.target(key))
        except SendError as error:
            return ReceiverTestResult(False, str(error))
        return ReceiverTestResult(not receipt.error, str(receipt.error or receipt.warning or receipt.answer))

    async def _save(self, user: User, key: str, receiver: Receiver) -> None:
        settings = self._service.config.settings
        owner = await self._service.database.read(queries.get_user, owner_of(key))
        if receiver.channel.needs_smtp and not settings.smtp:
            raise RequestError(
                "conflict", "No mail server is set. The operator can add one as `smtp` in monitors.yaml."
            )
        if receiver.channel.admin_only and not owner.admin:
            raise RequestError("forbidden", admin_only_message(receiver.channel))
        if not user.admin:
            own = {name: one for name, one in settings.receivers.items() if owner_of(name) == owner.name}
            quotas.check_receivers((own | {key: receiver}).values(), settings.server.limits)
        await self._service.catalog.save(key, receiver, owner.admin, settings)
