"""Sends through Apprise, which reaches ntfy, Telegram, Discord, Teams and many more."""

import asyncio
import logging
import re
from concurrent.futures import ThreadPoolExecutor

from apprise import Apprise, NotifyFormat, NotifyType

from browserwatch.alerts import statuses
from browserwatch.alerts.layout import Room, as_text, lay_out
from browserwatch.alerts.message import ANSWER_SECONDS, Message, Receipt, SendError, Target

_ROOM = Room(in_full=3, headlines=10, diff_lines=8, width=120)
_TYPES = {"failing": NotifyType.FAILURE, "recovered": NotifyType.SUCCESS}
# Apprise blocks. On the loop's few shared threads, dead services would hold up every other receiver.
_THREADS = ThreadPoolExecutor(64, "apprise")

# Its log lines can hold parts of the URL. They are reported as errors instead, once masked.
logging.getLogger("apprise").propagate = False


async def send(message: Message, target: Target) -> Receipt:
    assert target.receiver.apprise
    if target.reach:
        # Its plug-ins open their own connections, some of them not to a network at all.
        raise SendError("forbidden: Apprise is for administrators only. Use email, Slack or a webhook.", "permanent")
    return await asyncio.get_running_loop().run_in_executor(_THREADS, _send, message, target.receiver.apprise)


def _send(message: Message, url: str) -> Receipt:
    services = Apprise()
    if not services.add(url):
        raise SendError("Apprise doesn't accept this URL. Check it against its service's page there.", "permanent")
    layout = lay_out(message, _ROOM)
    body, room = as_text(layout), min(service.body_maxlen for service in services)
    if len(body) > room:
        body = body[: room - len(cut := "… (cut here)")] + cut
    kinds = {alert.kind for notice in message.notices for alert in notice.alerts}
    result = services.notify(
        body,
        layout.subject,
        _TYPES.get(kinds.pop(), NotifyType.INFO) if len(kinds) == 1 else NotifyType.INFO,
        body_format=NotifyFormat.TEXT,
        interpret_escapes=False,
        timeout=ANSWER_SECONDS,
        log_level=logging.WARNING,
    )
    if result:
        return Receipt(f"sent to {', '.join(str(one.name) for one in result)}")
    said = " ".join(entry.message for entry in result.logs()) or "It gave no reason."
    # The status is only to be had from the wording that its plug-ins share.
    status = re.search(r"error=(\d{3})\b", said)
    raise SendError(f"Apprise could not send. {said}", statuses.trouble(int(status[1])) if status else "passing")
