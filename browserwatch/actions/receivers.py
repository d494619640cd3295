"""What a user may do to receivers."""

from dataclasses import dataclass

from browserwatch.accounts import queries, quotas
from browserwatch.actions.allowances import Allowances
from browserwatch.config import credentials, shown, submitted
from browserwatch.config.submitted import Written
from browserwatch.model.users import RequestError, User, checked_name, must_be_editable, name_of, owner_of, qualified
from browserwatch.notify import outbox, sending
from browserwatch.notify.deliverer import target_of
from browserwatch.notify.message import SendError
from browserwatch.notify.outbox import ReceiverStatus
from browserwatch.notify.receivers import Receiver
from browserwatch.notify.sample import sample
from browserwatch.service.service import Service


@dataclass(frozen=True, slots=True)
class Delivery:
    """A receiver as it may be shown: masked, and with how sending to it has gone."""

    owner: str
    name: str
    kind: str
    settings: Written
    status: ReceiverStatus


@dataclass(frozen=True, slots=True)
class ReceiverTest:
    sent: bool
    answer: str


class Receivers:
    def __init__(self, service: Service, allowances: Allowances) -> None:
        self._service, self._allowances = service, allowances

    def find(self, user: User, owner: str, name: str) -> str:
        """The only way from a name in a request to a receiver's key."""
        return user.key_of("receiver", owner, name, self._service.config.settings.receivers)

    def visible(self, user: User, owner: str | None) -> list[str]:
        owners = user.owners(owner)
        return sorted(key for key in self._service.config.settings.receivers if not owners or owner_of(key) in owners)

    async def describe(self, keys: list[str]) -> list[Delivery]:
        config = self._service.config
        statuses = await self._service.database.read(outbox.receiver_statuses)
        return [
            Delivery(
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
        self._allowances.spend(user)
        await self._service.catalog.swept(user.name, key)
        async with self._service.editing() as config:
            if key in config.settings.receivers:
                raise RequestError("conflict", f"You already have a receiver `{name}`. Choose another name.")
            await self._save(user, key, submitted.receiver_from(submitted.checked_size(written)))
        return key

    async def replace(self, user: User, key: str, edited: Written) -> None:
        must_be_editable(key)
        self._allowances.spend(user)
        async with self._service.editing() as config:
            stored = shown.receiver_settings(config.settings.receivers[self.find(user, owner_of(key), name_of(key))])
            written = credentials.unmasked(submitted.checked_size(edited), stored, config.secrets_for(key))
            await self._save(user, key, submitted.receiver_from(written))

    async def delete(self, key: str) -> None:
        """With what waits for it."""
        must_be_editable(key)
        async with self._service.editing() as config:
            for monitor in config.monitors.values():
                if monitor.notify and key in config.receivers_of(monitor):
                    said = (
                        f"The monitor `{name_of(monitor.name)}` alerts this receiver. Take it off that monitor first."
                    )
                    raise RequestError("conflict", said)
            await self._service.catalog.remove("receiver", key)

    async def test(self, user: User, key: str) -> ReceiverTest:
        """Sends a sample at once, and stores nothing."""
        self._allowances.spend_test(user)
        config = self._service.config
        message = sample(self._service.clock(), config.settings.timezone)
        try:
            receipt = await sending.send(message, target_of(config, key), config.secrets_for(key))
        except SendError as error:
            return ReceiverTest(False, str(error))
        return ReceiverTest(not receipt.error, str(receipt.error or receipt.warning or receipt.answer))

    async def _save(self, user: User, key: str, receiver: Receiver) -> None:
        settings = self._service.config.settings
        owner = await self._service.database.read(queries.named, owner_of(key))
        if receiver.email and not settings.smtp:
            raise RequestError(
                "conflict", "No mail server is set. The operator can add one as `smtp` in monitors.yaml."
            )
        if receiver.apprise and not owner.admin:
            raise RequestError("forbidden", "Apprise is for administrators only. Use email, Slack or a webhook.")
        if not user.admin:
            own = {name: one for name, one in settings.receivers.items() if owner_of(name) == owner.name}
            quotas.check_receivers((own | {key: receiver}).values(), settings.server.limits)
        await self._service.catalog.save(key, receiver, owner.admin, settings)
