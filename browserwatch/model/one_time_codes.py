"""Reads the secret behind time-based one-time codes (RFC 6238), and chooses which code to type."""

from __future__ import annotations

import hashlib
import re
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyotp import TOTP

# A code must last long enough for the steps after it to send it.
MIN_SECONDS_LEFT = 5
_PERIODS = range(10, 121)
_MIN_SECRET_BYTES = 10


def _generator(secret: str) -> TOTP:
    import pyotp

    try:
        is_address = secret.lower().startswith("otpauth:")
        # The site chooses how long its secrets are, so a warning about that is of no use to the user.
        with warnings.catch_warnings(action="ignore", category=pyotp.InsecureSecretWarning):
            found = pyotp.parse_uri(secret) if is_address else pyotp.TOTP(re.sub(r"[\s-]", "", secret))
        if (
            isinstance(found, pyotp.TOTP)
            and found.interval in _PERIODS
            and len(found.byte_secret()) >= _MIN_SECRET_BYTES
        ):
            return found
    except ValueError:
        pass
    raise ValueError(
        "Give the key that the site shows beside its QR code (16 or more of A-Z and 2-7), or the "
        "otpauth://totp/ address in that code. A code itself won't do."
    )


def check_secret(secret: str) -> str:
    """Returns the secret, or raises a ValueError that doesn't repeat it."""
    _generator(secret)
    return secret


class OneTimeCodes:
    """Hands out each code at most once, since sites refuse one that has been used."""

    def __init__(self) -> None:
        self._latest_periods: dict[bytes, int] = {}

    def claim(self, secret: str, now: float) -> tuple[str, float]:
        """Returns the first unused code that is not about to expire, and the seconds until it is valid."""
        generator = _generator(secret)
        key = hashlib.sha256(generator.byte_secret() + str(generator.interval).encode()).digest()
        period = max(int(now + MIN_SECONDS_LEFT) // generator.interval, self._latest_periods.get(key, -1) + 1)
        self._latest_periods[key] = period
        return generator.generate_otp(period), max(0.0, period * generator.interval - now)
