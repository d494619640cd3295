"""The forms that a secret takes in a receiver's settings, and how each is masked."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from browserwatch.model.secrets import MASK

# Long, or shorter with a digit: ordinary words in a URL's path must not be masked wherever they appear.
_TOKEN_IN_URL = re.compile(r"[\w-]{16,}|(?=[\w-]*\d)[\w-]{8,}")


@dataclass(frozen=True, slots=True)
class SecretFormat:
    """How the text of a secret key is kept out of sight."""

    # Returns what the web and the API show in place of the text.
    mask: Callable[[str], str]
    # Returns the strings to mask in errors and logs, including parts that a server might repeat on their own.
    parts: Callable[[str], list[str]]
    # Whether every `${NAME}` in the text is a secret, whatever its name, and so is masked in page text too.
    variables_are_secret: bool = True
    # The key holds a mapping, in which only the entries whose names suggest a secret are one.
    by_name: bool = False


def _url_parts(url: str, host_is_secret: bool = False) -> list[str]:
    authority, rest = re.split(r"(?=[/?#])|$", url.partition("://")[2], maxsplit=1)
    credentials, _, host = authority.rpartition("@")
    password = credentials.partition(":")[2]
    tokens = _TOKEN_IN_URL.findall(unquote(f"{credentials} {host if host_is_secret else ''} {rest}"))
    return list(filter(None, [url, password, unquote(password), *tokens]))


TOKEN = SecretFormat(lambda _: MASK, lambda text: [text])
# The last word is the token of `Bearer TOKEN`.
NAMED_ENTRIES = SecretFormat(lambda _: MASK, lambda text: [text, text.rpartition(" ")[2]], by_name=True)
# A URL whose host may be shown.
URL_WITH_SECRET_PATH = SecretFormat(lambda url: re.sub(r"(://[^/?#]*).*", rf"\1/{MASK}", url), _url_parts)
# A URL of which only the scheme may be shown.
SECRET_URL = SecretFormat(lambda url: f"{url.partition('://')[0]}://{MASK}", lambda url: _url_parts(url, True))
