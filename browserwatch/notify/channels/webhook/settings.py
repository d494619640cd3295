"""The settings of a webhook receiver."""

from typing import Annotated, Any

from pydantic import AfterValidator

from browserwatch.model.fields import HttpUrl, Model
from browserwatch.model.message_templates import VARIABLES, check_template
from browserwatch.model.request_bodies import check_body
from browserwatch.notify.channels.validation import matching

_MAX_TEMPLATES = 100
_HeaderName = Annotated[
    str,
    matching(
        r"(?i)(?!(host|content-length|transfer-encoding)$)[!#$%&'*+.^_`|~0-9a-z-]+",
        "This can't be a header's name. Leave out spaces and colons; Host and Content-Length are set for you.",
    ),
]
_HeaderText = Annotated[str, matching(r"[^\x00-\x1f\x7f]*", "This must be a single line. Remove the line break.")]


def _checked_body(body: dict[str, Any]) -> dict[str, Any]:
    pending, templates = list[Any]([body]), 0
    while pending:
        if isinstance(node := pending.pop(), dict | list):
            pending += node.values() if isinstance(node, dict) else node
        elif isinstance(node, str):
            if (templates := templates + 1) > _MAX_TEMPLATES:
                raise ValueError(f"`body` holds {_MAX_TEMPLATES} texts at most. Remove some.")
            check_template(node, VARIABLES | {"id", "text"})
    return dict(check_body(body))


class Webhook(Model):
    url: HttpUrl
    headers: dict[_HeaderName, _HeaderText] = {}
    body: Annotated[dict[str, Any], AfterValidator(_checked_body)] = {}
