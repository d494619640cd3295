"""A receiver, with what else the configuration says about sending to it."""

from dataclasses import dataclass, field

from browserwatch.model.address_policy import AddressPolicy
from browserwatch.model.secrets import Secrets
from browserwatch.notify.channels.email.settings import Smtp
from browserwatch.notify.receivers import Receiver


@dataclass(frozen=True, slots=True)
class Target:
    """Two targets are equal if a message would go to the same place in the same way."""

    receiver: Receiver
    # Only for a channel that needs it.
    smtp: Smtp | None = None
    # Set for an ordinary user's receiver. The mail server is the operator's, and is not held to it.
    address_policy: AddressPolicy | None = None
    # The configuration's secrets, which are masked in the server's responses.
    secrets: Secrets = field(default_factory=Secrets, compare=False)
    # For a digest's cron schedule and quiet hours.
    timezone: str = field(default="UTC", compare=False)
    # Where people reach browserwatch, or "".
    public_url: str = field(default="", compare=False)

    def fingerprint(self) -> str:
        """Returns a digest of the settings. It is stored, so it leaves out the password, which could be guessed."""
        return self.receiver.fingerprint() + (self.smtp.fingerprint(exclude={"password"}) if self.smtp else "")
