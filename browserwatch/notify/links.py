"""Builds the addresses that a message may link to. Each is http or https, and holds nothing that could end a link."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from browserwatch.model.alerts import Notice
from browserwatch.model.identity import Identity
from browserwatch.model.values import same
from browserwatch.notify.message import Message

_MAX_ADDRESS = 1500
# A user name could pass for the host, as in https://shop.example@evil.example.
_WEB_ADDRESS = re.compile(r"(https?://[^/?#@\\\s]+)([/?#].*)?", re.IGNORECASE | re.DOTALL)
_GROUP_MENTION = re.compile(r"@(?=(everyone|here|channel|all)\b)", re.IGNORECASE)


def safe_address(url: str) -> str:
    """Returns the address with risky characters escaped, or "" if it is not fit to be a link."""
    if not (parts := _WEB_ADDRESS.fullmatch(url)):
        return ""
    rest = _GROUP_MENTION.sub("%40", quote(parts[2] or "", safe="%/:?#@!$&*+,;=", errors="replace"))
    address = quote(parts[1], safe="%/:[]", errors="replace") + rest
    return address if len(address) <= _MAX_ADDRESS else ""


@dataclass(frozen=True, slots=True)
class Links:
    """Where one monitor's part of a message leads. One that doesn't apply is empty."""

    page: str
    monitor: str = ""
    diff: str = ""
    # These open the monitor's page, which asks for confirmation.
    pause: str = ""
    accept: str = ""


def links_of(notices: Sequence[Notice], message: Message) -> Links:
    """Returns the links for one monitor's notices. The diff spans all of their changes."""
    last = notices[-1]
    page = safe_address(last.link or last.url)
    if not (message.public_url and last.monitor):
        return Links(page)
    identity = Identity.parse(last.monitor)
    here = f"{message.public_url.rstrip('/')}/monitors/{identity.owner}/{quote(identity.name, safe='')}"
    changed = [one for one in notices if any(not same(alert.old, alert.new) for alert in one.alerts)]
    diff = ""
    if changed and (entry_id := message.entry_ids.get(changed[-1].id)):
        start = f"from={changed[0].baseline_id}&" if len(changed) > 1 and changed[0].baseline_id else ""
        diff = f"{here}/diff?{start}to={entry_id}"
    accept = f"{here}?action=accept" if last.can_accept else ""
    return Links(page, *map(safe_address, (here, diff, f"{here}?action=pause", accept)))
