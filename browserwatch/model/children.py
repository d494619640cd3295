"""Makes the monitors that a definition with `for_each` stands for: a child for each entry, and their parent."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from browserwatch.model import placeholders
from browserwatch.model.declared_secrets import secrets_in
from browserwatch.model.identity import Identity
from browserwatch.model.monitor import Monitor
from browserwatch.model.secret_parts import named_query_secrets
from browserwatch.model.secrets import Secrets
from browserwatch.model.templates import TemplateError
from browserwatch.model.urls import origin
from browserwatch.model.values import Value, links_of

# The one value of a parent that follows a sitemap or links: the addresses that its source lists.
PAGES = "pages"

_MAX_KEY = 80
_PUBLIC_HEADERS = ("accept", "accept-language", "content-type", "dnt", "user-agent")
# The keys that a parent shares with its children, and those that it also fetches a sitemap with.
_SHARED_KEYS = ("name", "owner", "paused", "every", "cron", "timezone", "notify", "fail_after", "address_policy")
_FETCHING_KEYS = ("timeout", "confirm", "user_agent", "proxy", "verify_tls")
_CREDENTIAL_KEYS = ("headers", "cookies", "basic_auth")
_NEVER = 10**9


def children_of(
    definition: Monitor, entries: Iterable[dict[str, str]], home: str | None = None, secrets: Secrets | None = None
) -> tuple[dict[str, Monitor], list[tuple[int, str]]]:
    """Returns the children by name, and the index and problem of each entry that makes none.

    `home` is the address of the sitemap or page that listed the entries. `secrets` are kept out of names.
    """
    source = definition.for_each
    assert source
    blank = definition.model_copy(update={"for_each": None, "parent": definition.name})
    is_guarded = not source.lists and _sends_credentials(blank)
    allowed = {origin(one) for one in (*source.origins, home) if one}
    naming = ["url"] if source.is_followed else _naming_variables(definition)
    children, problems = dict[str, Monitor](), list[tuple[int, str]]()
    for index, variables in enumerate(entries):
        try:
            child = blank.with_variables(variables, is_own=bool(source.lists))
            if is_guarded:
                _check_origins(blank, child, allowed)
            key = ":".join(_key(name, variables[name], home) for name in naming)
            if secrets and secrets.mask_page_text(key) != key:
                key = _digest(key)
            if (twin := children.get(f"{definition.name}:{key}")) and twin.load_digest == child.load_digest:
                continue
            if twin and source.key:
                raise TemplateError(f"Another entry has the key {key!r} too. Add a variable to `key`.")
            if twin:
                key += "-" + _digest("\0".join(variables[name] for name in naming))
        except ValueError as error:
            problems.append((index, str(error)))
        else:
            name = f"{definition.name}:{key}"
            children[name] = child.model_copy(update={"name": name})
    return children, problems


def parent_of(definition: Monitor, linked: tuple[Monitor, str] | None, first_url: str | None) -> Monitor:
    """Returns the monitor that has the definition's own name.

    One that follows a source is checked like any other, and its value `pages` is the source's list. So the list has a
    history, its changes alert, and a failure leaves it as it was.
    """
    source = definition.for_each
    assert source
    keys: dict[str, Any] = {key: getattr(definition, key) for key in _SHARED_KEYS}
    keys["title"] = None if "{{" in (definition.title or "") else definition.title
    keys["labels"] = {name: text for name, text in definition.labels.items() if "{{" not in text}
    alert, url = ["change"], source.sitemap or first_url or definition.url
    if source.sitemap:
        keys |= {key: getattr(definition, key) for key in _FETCHING_KEYS}
        if _fixed_origin(definition.url, source.sitemap) == origin(source.sitemap):
            keys |= {key: getattr(definition, key) for key in _CREDENTIAL_KEYS}
    elif linked:
        page, value = linked
        keys |= {"every": page.every, "cron": page.cron, "confirm": False}
        url = page.url
        if page.notify == definition.notify:
            # What the listing's own alerts say is not said twice.
            alert, keys["fail_after"] = _untold({one.kind for one in page.values[value].alert}), _NEVER
    # The pattern is never run. It is part of the baseline's digest, so that editing the source raises no alert.
    pattern = _digest(f"{source.links} {source.match}")
    values = {PAGES: {"type": "list", "regex": pattern, "alert": alert}}
    plain = Monitor.model_validate({"name": "", "url": "http://parent.invalid/", "engine": "http", "values": values})
    fixed: dict[str, Any] = {} if source.is_followed else {"values": {}}
    return plain.model_copy(update=keys | fixed | {"url": url, "for_each": source, "templates": {}})


def possible_listings(definition: Monitor) -> list[str]:
    """Returns the qualified names that `links` could mean, longest first. Any name may hold dots."""
    links = definition.for_each.links or "" if definition.for_each else ""
    names = [links[: dot.start()] for dot in re.finditer(r"\.", links.partition("/")[0])]
    return [Identity(definition.owner, name).qualified for name in reversed(names)]


def linked_value(definition: Monitor, monitors: Mapping[str, Monitor]) -> tuple[Monitor, str]:
    """Returns the monitor and the value that `links` names, among the same owner's, or raises ValueError."""
    assert definition.for_each and definition.for_each.links
    links = definition.for_each.links
    for page in filter(None, map(monitors.get, possible_listings(definition))):
        name, value = page.own_name, links.removeprefix(f"{page.own_name}.")
        if page.for_each or page.parent:
            raise ValueError(f"`links` must name a monitor of one page, and `{name}` has a `for_each`.")
        if value not in page.values:
            raise ValueError(f"`links`: `{name}` has no value `{value}`. Use one of: {', '.join(page.values)}.")
        if page.values[value].type != "list" and not page.values[value].link:
            advice = "Give it `type: list` and `attribute: href`, or give its rows a `link`."
            raise ValueError(f"`links`: `{value}` holds no addresses. {advice}")
        return page, value
    raise ValueError(f"`links`: there is no monitor `{links.rpartition('.')[0]}`. Write it like MONITOR.VALUE.")


def linked_parents(monitors: Mapping[str, Monitor]) -> dict[str, list[Monitor]]:
    """Returns the parents that follow links, by the name of the monitor that lists those."""
    found: dict[str, list[Monitor]] = {}
    for one in monitors.values():
        if one.for_each and one.for_each.links:
            with suppress(ValueError):  # the parent's checks report it
                found.setdefault(linked_value(one, monitors)[0].name, []).append(one)
    return found


def links_in(value: Value) -> list[str]:
    """Returns the texts of a list, which may be addresses, or the links of rows."""
    return value if isinstance(value, list) else list(links_of(value).values())


def _untold(kinds: set[str]) -> list[str]:
    """Returns the conditions for the gains and losses that a value with these kinds of condition doesn't alert on."""
    told = {"added": {"change", "added", "new"}, "removed": {"change", "removed"}}
    untold = [kind for kind, telling in told.items() if not kinds & telling]
    return ["change"] if len(untold) == len(told) else untold or ["never"]


def _naming_variables(definition: Monitor) -> list[str]:
    assert definition.for_each
    return list(definition.for_each.key) or definition.request_variables


def _sends_credentials(monitor: Monitor) -> bool:
    """Returns whether the monitor sends its page anything that could be private, whatever it is called."""
    return bool(
        any(name.lower() not in _PUBLIC_HEADERS for name in monitor.headers)
        or monitor.cookies
        or monitor.basic_auth
        or monitor.login
        or monitor.submission.body
        or any(step.fill or step.script for step in monitor.steps)
        or any(secrets_in(monitor.model_copy(update={"proxy": None})))
    )


def _check_origins(definition: Monitor, child: Monitor, allowed: set[str]) -> None:
    """Raises TemplateError if a variable leads the child to an origin that its author didn't name."""
    gotos = [(one.goto, filled.goto) for one, filled in zip(definition.steps, child.steps, strict=True)]
    allowed, url = set(allowed), ""
    for written, filled in [(definition.url, child.url), *gotos]:
        if written is None or filled is None:
            continue
        allowed.add(_fixed_origin(written, url))
        if origin(url := urljoin(url, filled)) not in allowed:
            raise TemplateError(
                f"The monitor's headers, cookies, login or steps would go to {origin(url)}. "
                "If that is meant, list it under `origins` in `for_each`."
            )


def _fixed_origin(template: str, base: str) -> str:
    """Returns the origin that an address has before any placeholder, or "" if that is not yet an origin."""
    with suppress(ValueError):
        start = placeholders.fixed_start(template)
        return "" if start.endswith("//") else origin(urljoin(base, start))
    return ""


def _key(name: str, value: str, home: str | None) -> str:
    """Returns the part of a name that stands for a value. It depends on no other entry, and holds no slash."""
    if not value:
        raise TemplateError(f"`{name}` is empty. Fill it in, or remove the row.")
    text = value
    if re.match(r"https?://|/", value):
        parts = urlsplit(value)
        host = "" if home and parts.netloc == urlsplit(home).netloc else parts.netloc.rpartition("@")[2]
        text = ":".join(filter(None, [host, *unquote(parts.path).split("/")])) or "index"
        if parts.query or parts.fragment:
            text += "?" if any(named_query_secrets(value)) else f"?{unquote(parts.query)}#{parts.fragment}"
    if len(text) <= _MAX_KEY and text.isprintable() and not re.search(r"[/\\?#*\[\]%]|^\s|\s$", text):
        return text
    return "-".join([*re.findall(r"[\w.:]+", text[:_MAX_KEY]), _digest(value)])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
