"""The one way to send a message, whatever the kind of receiver.

A kind is a key of `Receiver`, and a module here of the same name that has `async def send(message, target) -> Receipt`.
"""

import asyncio
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from types import ModuleType

from browserwatch.model.secrets import Secrets
from browserwatch.model.text import one_line
from browserwatch.notify.message import Message, Receipt, SendError, Target

# A server can keep a conversation going for ever, whatever each step's timeout. This outlasts email's, the longest.
_DEADLINE_SECONDS = 720
_MAX_ANSWER = 500


async def send(message: Message, target: Target, secrets: Secrets) -> Receipt:
    """Raises nothing but SendError. What it returns and raises is masked, and on one line."""
    password = target.smtp and target.smtp.password
    own = Secrets([*target.receiver.secrets(), password or ""])

    def clean(text: str) -> str:
        return one_line(own.mask(secrets.mask(text)), _MAX_ANSWER)

    def cleaned(error: SendError) -> SendError:
        return SendError(clean(str(error)), error.trouble, error.retry_after)

    try:
        async with asyncio.timeout(_DEADLINE_SECONDS):
            receipt: Receipt = await (await _module(target)).send(message, target)
    except SendError as error:
        raise cleaned(error) from None
    except TimeoutError:
        raise SendError("The server did not answer in time.") from None
    except Exception as error:
        # Most likely something in this message, which must not hold up the others.
        raise cleaned(SendError(f"Sending failed: {type(error).__name__}: {error}", "rejected")) from None
    return replace(
        receipt,
        answer=clean(receipt.answer),
        error=receipt.error and cleaned(receipt.error),
        warning=receipt.warning and clean(receipt.warning),
    )


async def prepare(target: Target) -> None:
    """Loads the receiver's libraries, so that its first alert doesn't wait for them."""
    with suppress(SendError):
        await _module(target)


async def _module(target: Target) -> ModuleType:
    try:
        return await asyncio.to_thread(import_module, f"browserwatch.notify.channels.{target.receiver.kind}")
    except ImportError:
        if target.receiver.kind != "apprise":  # the only library that is optional
            raise
        advice = "Run `pip install apprise` where browserwatch is installed."
        raise SendError(f"Apprise is missing or too old. {advice}", "permanent") from None
