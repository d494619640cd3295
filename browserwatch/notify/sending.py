"""Sends one message to a receiver of any kind."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from browserwatch.model.declared_secrets import secrets_in
from browserwatch.model.secrets import Secrets
from browserwatch.model.text import one_line
from browserwatch.notify.message import Message, Receipt, SendError
from browserwatch.notify.receivers import admin_only_message
from browserwatch.notify.target import Target

# A server can keep a conversation going for ever, whatever each step's timeout. This outlasts email's, the longest.
_DEADLINE_SECONDS = 720
_MAX_RESPONSE = 500


async def send(message: Message, target: Target) -> Receipt:
    """Sends the message, and raises nothing but SendError. Any text in the result is masked, and on one line."""
    receiver = target.receiver
    if receiver.channel.admin_only and target.address_policy:
        raise SendError(f"forbidden: {admin_only_message(receiver.channel)}", "permanent")
    own_secrets = Secrets([*receiver.secrets(), *secrets_in(target.smtp)])

    def mask(text: str) -> str:
        return one_line(own_secrets.mask(target.secrets.mask(text)), _MAX_RESPONSE)

    def masked_error(error: SendError) -> SendError:
        return SendError(mask(str(error)), error.kind, error.retry_after, error.suspect_after)

    try:
        async with asyncio.timeout(_DEADLINE_SECONDS):
            transport = await asyncio.to_thread(receiver.channel.load_transport)
            receipt = await transport(addressed(message, target), receiver.settings, target)
    except SendError as error:
        raise masked_error(error) from None
    except TimeoutError:
        raise SendError("The server did not answer in time.") from None
    except Exception as error:
        # Most likely something in this message, which must not hold up the others.
        raise masked_error(SendError(f"Sending failed: {type(error).__name__}: {error}", "rejected")) from None
    return replace(
        receipt,
        response=mask(receipt.response),
        error=receipt.error and masked_error(receipt.error),
        warning=receipt.warning and mask(receipt.warning),
    )


def addressed(message: Message, target: Target) -> Message:
    """Returns the message with what the target adds to its wording."""
    return replace(message, template=target.receiver.message or "", public_url=target.public_url)


async def preload(target: Target) -> None:
    """Loads the receiver's libraries, so that its first alert doesn't wait for them."""
    with suppress(SendError):
        await asyncio.to_thread(target.receiver.channel.load_transport)
