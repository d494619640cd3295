"""Refuses an edit that would send a monitor's kept secret somewhere new.

A secret is kept when it comes back as `***`. Whoever edits the monitor may not know it, so they must not be able to
choose where it goes. A secret that is typed again is theirs to send anywhere.
"""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin, urlsplit

from browserwatch.config.submitted import Written
from browserwatch.model.keys import LoadingKey, Secret, keys_of, names_of
from browserwatch.model.monitor import Monitor
from browserwatch.model.secrets import MASK, Secrets
from browserwatch.model.users import RequestError

_DEFAULT_PORTS = {"http": 80, "https": 443}


def check_kept_secrets(edited: Written, restored: Written, stored: Written, secrets: Secrets) -> None:
    """Raises RequestError with a problem for each kept secret that would be exposed.

    `edited` is what was submitted, `restored` is that with its masks replaced, and `stored` is the saved monitor.
    """
    problems = [
        secrets.mask(f"The hidden secret in {place} {danger}.") + f" Type it again in place of {MASK}, or remove it."
        for place, danger in _exposures(edited, restored, stored)
    ]
    if problems:
        raise RequestError("invalid", *problems)


def _exposures(edited: Written, restored: Written, stored: Written) -> Iterator[tuple[str, str]]:
    """Yields where each endangered secret stands, and what would happen to it."""
    new_proxy, new_script = _proxy_danger(restored, stored), _script_danger(restored, stored)
    new_origin = _origin_danger(_origin(stored["url"]), _origin(restored.get("url", stored["url"])))
    new_entries = _for_each_danger(restored, stored)
    new_origin = new_origin or new_entries
    for key in names_of(Monitor, LoadingKey):
        # A proxy's password goes only to that proxy, and can't be kept if the proxy's address is edited.
        if key in ("proxy", "steps") or key not in edited:
            continue
        scripts_can_read_it = keys_of(Monitor)[key].secret is Secret.COOKIES
        if danger := new_origin or new_proxy or (new_script if scripts_can_read_it else None):
            yield from ((f"`{place}`", danger) for place in _kept_places(edited[key], restored[key], key))

    saved_steps = _steps_with_origins(stored)
    for index, (step, origin) in enumerate(_steps_with_origins(restored)):
        if step != edited["steps"][index]:
            origins = [saved_origin for saved, saved_origin in saved_steps if saved == step]
            moved = None if origin in origins or not origins else _origin_danger(origins[0], origin)
            if danger := moved or new_entries or new_proxy or new_script:
                yield f"step {index + 1}", danger


def _kept_places(edited: Any, restored: Any, place: str) -> Iterator[str]:
    """Yields the dotted path of each text that had a mask replaced."""
    if isinstance(edited, dict) and isinstance(restored, dict):
        for name in edited:
            yield from _kept_places(edited[name], restored[name], f"{place}.{name}")
    elif edited != restored:
        yield place


def _origin_danger(saved: str, new: str) -> str | None:
    return None if new == saved else f"was saved for {saved}, and would now be sent to {new}"


def _for_each_danger(restored: Written, stored: Written) -> str | None:
    """Where a placeholder may give an address its host, or a script its code, any edit to them could lead elsewhere."""

    def leading(settings: Written) -> list[object]:
        gotos = [step["goto"] for step in _steps(settings) if isinstance(step, dict) and "goto" in step]
        addresses = [str(one) for one in (settings.get("url", "{{ url }}"), *gotos)]
        open_ended = [one for one in addresses if "{{" in one and not re.match(r"\s*https?://[^/{]+/|/\w", one)]
        templates = [*open_ended, *sorted(one for one in _scripts(settings) if "{{" in one)]
        return [settings.get("for_each"), *templates] if templates else []

    edited = leading(restored)
    return "could be sent elsewhere by the edited `for_each`" if edited and edited != leading(stored) else None


def _proxy_danger(restored: Written, stored: Written) -> str | None:
    """A proxy can read what is sent over http, and what is sent over https if certificates aren't checked."""
    if not restored.get("proxy"):
        return None
    proxy = _origin(restored["proxy"])
    if proxy != _origin(stored.get("proxy", "")):
        return f"would now pass through another proxy, {proxy}"
    if stored.get("verify_tls", True) and str(restored.get("verify_tls", True)).lower() != "true":
        return f"could be read by the proxy {proxy} once `verify_tls` is off"
    return None


def _script_danger(restored: Written, stored: Written) -> str | None:
    """A script can read cookies and form fields, and send them anywhere."""
    if _scripts(restored) <= _scripts(stored):
        return None
    return "could be read by the new or edited `script` step"


def _scripts(settings: Written) -> set[str]:
    return {str(step["script"]) for step in _steps(settings) if isinstance(step, dict) and "script" in step}


def _steps(settings: Written) -> list[Any]:
    """Returns the steps. The settings aren't validated yet, so these may have any shape."""
    steps = settings.get("steps")
    return steps if isinstance(steps, list) else []


def _steps_with_origins(settings: Written) -> list[tuple[Any, str]]:
    """Returns each step with the origin that it acts on: that of the latest `goto`, its own included, or of `url`."""
    url, found = str(settings.get("url", "")).strip(), []
    for step in _steps(settings):
        if isinstance(step, dict) and step.get("goto") is not None:
            try:
                url = urljoin(url, str(step["goto"]))
            except ValueError:
                url = ""
        found.append((step, _origin(url)))
    return found


def _origin(url: object) -> str:
    """Returns the scheme, host and port. Where URL parsers could disagree on the host, no valid origin equals it."""
    try:
        parts = urlsplit(str(url).strip())
        port = "" if parts.port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f":{parts.port}"
    except ValueError:
        return "an address that is not valid"
    if "\\" in parts.netloc:  # a browser ends the host there
        return f"{parts.scheme}://{parts.netloc}"
    # The host is not converted to ASCII, since Python would take some different names, such as ß and ss, for one.
    host = parts.hostname or ""
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}"
