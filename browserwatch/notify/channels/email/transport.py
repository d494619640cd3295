"""Sends email over SMTP."""

import asyncio
import re
import socket
import ssl
from base64 import b64encode
from dataclasses import replace
from email.message import EmailMessage
from functools import partial

import aiosmtplib
from aiosmtplib import SMTPResponse

from browserwatch.model.secrets import Secrets
from browserwatch.notify.channels.email.body import compose, layout_of
from browserwatch.notify.channels.email.errors import refusal_error, send_error
from browserwatch.notify.channels.email.oauth import TokenCache
from browserwatch.notify.channels.email.settings import Email, Smtp, with_ascii_domain
from browserwatch.notify.message import TIMEOUT_SECONDS, Message, Receipt, SendError
from browserwatch.notify.target import Target

TOKENS = TokenCache()
# RFC 5321's wait for the answer to a message. A server may scan it first, and delivers it even if we give up.
_ACCEPT_SECONDS = 600
_PUBLIC_NAME = re.compile(r"(?!localhost\b)([a-z0-9-]+\.)+(?!(local|localdomain|internal|arpa)$)[a-z][a-z0-9-]+", re.I)
_NEEDS_SMTPUTF8 = SMTPResponse(553, "it lacks SMTPUTF8, which the part before the @ needs")


async def send(message: Message, email: Email, target: Target) -> Receipt:
    smtp = target.smtp
    if smtp is None:  # the file can lose its `smtp` while users' receivers rely on it
        raise SendError("No mail server is set. The operator can add one as `smtp` in monitors.yaml.", "permanent")
    layout = await asyncio.to_thread(layout_of, message)
    mail = await asyncio.to_thread(compose, message, layout, email, smtp)
    try:
        receipt = await _deliver(mail, message.recipients or email.addresses, smtp)
    except SendError as error:
        text = _issued_secrets(smtp).mask(str(error))
        raise SendError(text, error.kind, error.retry_after, error.suspect_after) from None
    return layout.completed(replace(receipt, response=_issued_secrets(smtp).mask(receipt.response)))


async def _deliver(mail: EmailMessage, recipients: tuple[str, ...], smtp: Smtp) -> Receipt:
    """Sends the mail. A cached token that the server refuses may have been revoked, so it is renewed once."""
    had_token = smtp.oauth is not None and TOKENS.is_fresh(smtp.oauth)
    try:
        try:
            return await _converse(mail, recipients, smtp, renew_token=False)
        except aiosmtplib.SMTPAuthenticationError:
            if not had_token:
                raise
            return await _converse(mail, recipients, smtp, renew_token=True)
    except (aiosmtplib.SMTPException, OSError) as error:
        raise send_error(error, smtp) from None


async def _converse(mail: EmailMessage, recipients: tuple[str, ...], smtp: Smtp, renew_token: bool) -> Receipt:
    """Connects, signs in, and hands the mail over for each recipient that the server can take."""
    if smtp.oauth:  # before connecting, so that the mail server isn't kept waiting
        await TOKENS.access_token(smtp.oauth, renew_token)
    client = aiosmtplib.SMTP(
        hostname=smtp.host,
        port=smtp.chosen_port,
        local_hostname=await asyncio.to_thread(_greeting_name, smtp),
        username=smtp.account,
        password=smtp.password or None,
        oauth_token_generator=partial(TOKENS.access_token, smtp.oauth) if smtp.oauth else None,
        use_tls=smtp.security == "tls",
        # Left unset, it would go on in clear with a server that doesn't offer STARTTLS.
        start_tls=smtp.security == "starttls",
        tls_context=None if smtp.security == "none" else await asyncio.to_thread(_tls_context, smtp),
        timeout=TIMEOUT_SECONDS,
    )
    as_sent = {address: with_ascii_domain(address) for address in recipients}
    replies, response = dict[str, SMTPResponse](), None
    async with client:
        if international := [one for one in as_sent.values() if not one.isascii()]:
            if client.is_ehlo_or_helo_needed:
                await client.ehlo()
            if not client.supports_extension("smtputf8"):
                replies = dict.fromkeys(international, _NEEDS_SMTPUTF8)
        if replies or not international:
            # Without SMTPUTF8, a header can't hold such an address either.
            mail.replace_header("To", [one for one in mail["To"].addresses if one.username.isascii()])
        try:
            if possible := [one for one in dict.fromkeys(as_sent.values()) if one not in replies]:
                sender = with_ascii_domain(smtp.sender_address)
                more, response = await client.send_message(
                    mail, sender=sender, recipients=possible, timeout=_ACCEPT_SECONDS
                )
                replies |= more
        except aiosmtplib.SMTPRecipientsRefused as error:
            replies |= {one.recipient: SMTPResponse(one.code, one.message) for one in error.recipients}
    refused = {address: replies[sent] for address, sent in as_sent.items() if sent in replies}
    if response is None:
        raise refusal_error(refused)
    return Receipt(f"250 {response}", tuple(refused), refusal_error(refused) if refused else None)


def _greeting_name(smtp: Smtp) -> str:
    """Returns the name for EHLO. Relays refuse `localhost`, and a container has no name that means anything outside."""
    names = socket.getfqdn(), with_ascii_domain(smtp.sender_address).rpartition("@")[2]
    return next((name for name in names if _PUBLIC_NAME.fullmatch(name)), "browserwatch.invalid")


def _issued_secrets(smtp: Smtp) -> Secrets:
    """Returns the OAuth tokens, also in the form in which they are sent, as a server may repeat either."""
    tokens = TOKENS.secrets(smtp.oauth) if smtp.oauth else []
    sent = [b64encode(f"user={smtp.account}\x01auth=Bearer {one}\x01\x01".encode()).decode() for one in tokens[:1]]
    return Secrets([*tokens, *sent])


def _tls_context(smtp: Smtp) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=smtp.ca_file)
    except OSError as error:
        raise SendError(f"`ca_file` {smtp.ca_file} can't be used: {error}. Name a PEM file.", "permanent") from None
