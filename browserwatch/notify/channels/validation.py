"""Checks of settings that several channels share."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from pydantic import AfterValidator

from browserwatch.model.urls import LOOPBACK_HOSTS
from browserwatch.notify.channels.channel import Diagnosis


def matching(pattern: str, advice: str) -> AfterValidator:
    """Returns a validator for a pattern. Its error never repeats what was typed, which may be a secret."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text.strip()):
            raise ValueError(advice)
        return text.strip()

    return AfterValidator(check)


def warn_of_plain_http(url: str) -> Iterator[Diagnosis]:
    """Yields a warning if requests to the URL would cross a network unencrypted."""
    parts = urlsplit(url)
    if parts.scheme == "http" and parts.hostname not in LOOPBACK_HOSTS:
        yield "warning", "Alerts, and any secret in its address, cross the network in clear. Use https."
