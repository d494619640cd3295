"""Keeps secrets out of everything that is shown or sent."""

import re
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import quote, quote_plus

from browserwatch.model.errors import Failure
from browserwatch.model.readings import Reading
from browserwatch.model.values import Scalar, Value

MASK = "***"
SECRET_NAME = re.compile(
    r"pass(?:word|wd|phrase|code)|secret|token|api.?key|credential|cookie|session|signature|webhook|authorization"
    r"|(?<![a-z])(?:key|auth|pass|pwd?|pin|sig|sid|jwt|otp)(?![a-z])",
    re.IGNORECASE,
)
_CREDENTIALS = re.compile(r"(?<=://)[^/?#@\s]+@")
_PARAMETER = re.compile(r"(?<=[?&;#])([\w.-]{1,40})=([^&#\s]+)")
# Shorter strings would match ordinary words and digits, and the masks would then give them away.
_MIN_IN_MESSAGES, _MIN_IN_VALUES = 4, 6


class Secrets:
    def __init__(self, typed: Iterable[str] = (), from_environment: Iterable[str] = ()) -> None:
        """Both kinds are masked in messages and URLs. Those from the environment are masked in page text too."""
        from_environment = set(from_environment)
        self._all = {*typed, *from_environment}
        self._in_messages = _any_of(self._all, _MIN_IN_MESSAGES)
        self._in_values = _any_of(from_environment, _MIN_IN_VALUES)

    def mask(self, text: str) -> str:
        """For messages, log lines and URLs."""
        text = self._in_messages.sub(MASK, text) if self._in_messages else text
        *shortened, rest = text.split("…")
        text = "…".join([*map(self._mask_ending, shortened), rest])
        text = _CREDENTIALS.sub(f"{MASK}@", text)
        return _PARAMETER.sub(lambda pair: f"{pair[1]}={MASK}" if SECRET_NAME.search(pair[1]) else pair[0], text)

    def mask_page_text(self, text: str) -> str:
        """For a page that repeats a secret that it was sent."""
        return self._in_values.sub(MASK, text) if self._in_values else text

    def mask_failure(self, failure: Failure) -> Failure:
        return replace(failure, message=self.mask(failure.message))

    def mask_reading(self, reading: Reading) -> Reading:
        return replace(
            reading,
            url=self.mask(reading.url),
            values={name: self.mask_value(value) for name, value in reading.values.items()},
            failure=reading.failure and self.mask_failure(reading.failure),
        )

    def mask_value(self, value: Value) -> Value:
        if self._in_values is None:
            return value
        if isinstance(value, list):
            return [self.mask_page_text(item) for item in value]
        if isinstance(value, dict):
            return {self.mask_page_text(key): self._mask_scalar(entry) for key, entry in value.items()}
        return self._mask_scalar(value)

    def _mask_ending(self, text: str) -> str:
        """A quotation may have been cut short in the middle of a secret."""
        for secret in self._all:
            start = text.find(secret[:_MIN_IN_MESSAGES], max(0, len(text) - len(secret)))
            if start >= 0 and len(secret) > _MIN_IN_MESSAGES and secret.startswith(text[start:]):
                return text[:start] + MASK
        return text

    def _mask_scalar(self, value: Scalar) -> Scalar:
        return self.mask_page_text(value) if isinstance(value, str) else value


def _any_of(secrets: set[str], shortest: int) -> re.Pattern[str] | None:
    forms = {
        form
        for secret in secrets
        if len(secret) >= shortest
        for form in (secret, quote(secret), quote(secret, safe=""), quote_plus(secret), repr(secret)[1:-1])
    }
    return re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True)))) if forms else None
