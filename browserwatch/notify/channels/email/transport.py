"""Sends email over SMTP."""

import asyncio
import ssl
from collections.abc import Mapping

import aiosmtplib
from aiosmtplib import SMTPResponse

from browserwatch.notify.channels.email.body import compose
from browserwatch.notify.channels.email.settings import Email, Smtp, split_mailbox
from browserwatch.notify.message import SUSPECT_LATE, TIMEOUT_SECONDS, Message, Receipt, SendError
from browserwatch.notify.target import Target

_TOO_LARGE = 552
# RFC 5321's wait for the answer to a message. A server may scan it first, and delivers it even if we give up.
_ACCEPT_SECONDS = 600


async def send(message: Message, email: Email, target: Target) -> Receipt:
    smtp = target.smtp
    if smtp is None:  # the file can lose its `smtp` while users' receivers rely on it
        raise SendError("No mail server is set. The operator can add one as `smtp` in monitors.yaml.", "permanent")
    mail = await asyncio.to_thread(compose, message, email, smtp)
    client = aiosmtplib.SMTP(
        hostname=smtp.host,
        port=smtp.chosen_port,
        username=smtp.username or None,
        password=smtp.password or None,
        use_tls=smtp.security == "tls",
        # Left unset, it would go on in clear with a server that doesn't offer STARTTLS.
        start_tls=smtp.security == "starttls",
        tls_context=None if smtp.security == "none" else await asyncio.to_thread(_tls_context, smtp),
        timeout=TIMEOUT_SECONDS,
    )
    try:
        async with client:
            refused, response = await client.send_message(
                mail,
                sender=split_mailbox(smtp.sender)[1],
                recipients=message.recipients or email.addresses,
                timeout=_ACCEPT_SECONDS,
            )
    except (aiosmtplib.SMTPException, OSError) as error:
        raise _send_error(error, smtp) from None
    return Receipt(f"250 {response}", tuple(refused), _refusal_error(refused) if refused else None)


def _tls_context(smtp: Smtp) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=smtp.ca_file)
    except OSError as error:
        raise SendError(f"`ca_file` {smtp.ca_file} can't be used: {error}. Name a PEM file.", "permanent") from None


def _send_error(error: Exception, smtp: Smtp) -> SendError:
    """Returns a SendError that says what went wrong and how to fix it."""
    server = f"The mail server {smtp.host}:{smtp.chosen_port}"
    cause = error if isinstance(error, ssl.SSLError) else error.__cause__
    if isinstance(cause, ssl.SSLCertVerificationError):
        advice = "Check `host`, or name its authority's certificate in `ca_file`."
        why = cause.verify_message.rstrip(".")
        return SendError(f"{server} has a certificate that is not trusted: {why}. {advice}", "permanent")
    if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError):
        return SendError(f"{server} failed to start TLS: {cause.reason}. Check `security` and `port`.", "permanent")
    if isinstance(error, OSError):
        return SendError(f"{server} can't be reached: {error}")
    if isinstance(error, aiosmtplib.SMTPRecipientsRefused):
        return _refusal_error({one.recipient: SMTPResponse(one.code, one.message) for one in error.recipients})
    if not isinstance(error, aiosmtplib.SMTPResponseException):
        return SendError(f"{server} lacks something: {error} Check `security`, `port` and `username`.", "permanent")
    detail = f"{server} answered {error.code} {error.message.rstrip('.')}."
    if error.code < 500:
        return SendError(detail, suspect_after=SUSPECT_LATE if isinstance(error, aiosmtplib.SMTPDataError) else None)
    if isinstance(error, aiosmtplib.SMTPDataError) or error.code == _TOO_LARGE:
        return SendError(detail, "rejected")
    keys = "`username` and `password`" if isinstance(error, aiosmtplib.SMTPAuthenticationError) else "`smtp`"
    return SendError(f"{detail} Check {keys}.", "permanent")


def _refusal_error(refused: Mapping[str, SMTPResponse]) -> SendError:
    detail = ", ".join(f"{address} ({reply.code} {reply.message})" for address, reply in refused.items())
    if all(reply.code >= 500 for reply in refused.values()):
        return SendError(f"The mail server refused {detail}. Check `to`.", "permanent")
    return SendError(f"The mail server refused {detail}.")
