"""Imports changedetection.io's watches.

The old layout keeps them all in url-watches.json, and the new one gives each a folder.
"""

import re
from fnmatch import fnmatchcase
from typing import Any

from browserwatch.importers import changedetection_restock as restock
from browserwatch.importers import changedetection_steps as steps
from browserwatch.importers import changedetection_text as text
from browserwatch.importers.changedetection_store import DataFolder, UnreadableFile
from browserwatch.importers.drafts import MonitorDraft, ParsedFile, Unsupported, duration
from browserwatch.importers.fields import FieldReader, is_blank

_SECONDS = {"weeks": 604800, "days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
_DEFAULT_INTERVAL = 3 * 3600
# Keys that record past checks or only affect how a watch is displayed.
_BOOKKEEPING = re.compile(
    r"_|last_|previous_|newest_|has_|llm_(?!intent|change_summary$)|(uuid|date_created|history.*|viewed|check_count"
    r"|fetch_time|consecutive_filter_failures|browser_steps_last_error_step|notification_(alert_count|format|screenshot)"
    r"|remote_server_reply|page_title|extract_title_as_title|use_page_title_in_list|filter_failure_notification_send"
    r"|trim_text_whitespace|strip_ignored_lines|conditions_match_logic|content-type|restock.*|in_stock.*"
    r"|follow_price_changes|price_change_threshold_percent)$"
)
_OWN_WORDING = "alerts have their own wording."
_ADVICE = {
    "notification_title": _OWN_WORDING,
    "notification_body": _OWN_WORDING,
    "remove_duplicate_lines": "one more copy of a line counts as a change.",
    "link_to_open": "alerts link to `url`.",
    "ignore_status_codes": "list the statuses that count as a page in `accept_status`.",
    "time_schedule_limit": "it is checked round the clock. Use `cron` for certain hours.",
}
_GLOBAL_ADVICE = {
    "render_anchor_tag_content": "where links lead is not watched. Add a value with `attribute: href`.",
    "rss_reader_mode": "feeds are read as they are.",
    "empty_pages_are_a_change": "an empty page fails a check, unless its value is `optional`.",
    "ignore_status_codes": _ADVICE["ignore_status_codes"],
    "webdriver_delay": "a page is read once it has settled. Add `wait_for` where that is too soon.",
}


def read(store: DataFolder) -> ParsedFile:
    """Returns a draft for each watch, sorted by title and address."""
    document = store.json(store.settings_file)
    settings = _mapping(document.get("settings"))
    source = ParsedFile("changedetection.io", [])
    source.notes.append(f"Snapshots and message templates were left out: history starts afresh, and {_OWN_WORDING}")
    shared = _GlobalSettings(store, settings, source.notes)
    in_folders = store.folders_with("watch.json")
    for uuid, given in (_mapping(document.get("watching")) | dict.fromkeys(in_folders)).items():
        source.drafts.append(draft := MonitorDraft(uuid))
        try:
            with draft.required():
                _fill(draft, uuid, store.json(f"{uuid}/watch.json") if given is None else _mapping(given), shared)
        except UnreadableFile as error:
            draft.skip_reason = str(error)
    # A folder can list its watches in any order.
    source.drafts.sort(key=lambda draft: (draft.name, str(draft.keys.get("url")), draft.label))
    return source


class _GlobalSettings:
    """The application-wide settings, tags and proxies that apply to watches."""

    def __init__(self, store: DataFolder, settings: dict[str, Any], notes: list[str]) -> None:
        self.store = store
        self.application, self.requests = _mapping(settings.get("application")), _mapping(settings.get("requests"))
        self.headers = FieldReader(settings, notes).mapping("headers")
        self.interval = _interval(FieldReader(self.requests, notes)) or _DEFAULT_INTERVAL
        self.tags = {uuid: _mapping(tag) for uuid, tag in _mapping(self.application.get("tags")).items()}
        self.tags |= {uuid: store.json(f"{uuid}/tag.json") for uuid in store.folders_with("tag.json")}
        self.proxies = {key: _mapping(proxy).get("url") for key, proxy in store.json("proxies.json").items()}
        extra = self.requests.get("extra_proxies")
        for proxy in map(_mapping, extra if isinstance(extra, list) else ()):
            if proxy.get("proxy_name") and proxy.get("proxy_url"):
                self.proxies[f"ui-0{proxy['proxy_name']}"] = proxy["proxy_url"]
        in_force = {key: self.application.get(key) for key in _GLOBAL_ADVICE}
        FieldReader(in_force, notes, "settings").finish(_GLOBAL_ADVICE)

    def tags_of(self, url: str, uuids: list[str]) -> list[dict[str, Any]]:
        """Returns the watch's own tags, then those whose URL pattern matches its address."""

        def matches_url(tag: dict[str, Any]) -> bool:
            pattern = str(tag.get("url_match_pattern") or "").strip().lower()
            is_glob = any(mark in pattern for mark in "*?[")
            return bool(pattern) and (fnmatchcase(url.lower(), pattern) if is_glob else pattern in url.lower())

        named = [self.tags[uuid] for uuid in uuids if uuid in self.tags]
        return named + [tag for uuid, tag in self.tags.items() if uuid not in uuids and matches_url(tag)]


def _fill(draft: MonitorDraft, uuid: str, given: dict[str, Any], shared: _GlobalSettings) -> None:
    """Translates one watch.

    1. Refuse what can't be requested here: templates, and methods other than GET.
    2. Take its schedule, tags, request settings and notifications.
    3. Translate its browser steps, then the filters of its processor.
    4. Note every setting that is left.
    """
    watch, application = FieldReader(given, draft.notes), FieldReader(shared.application, draft.notes)
    typed_url, title = watch.text("url").strip(), watch.text("title")
    url = re.sub("(?i)^source:", "", typed_url)
    draft.name, draft.label = title, title or url or uuid
    if not url:
        raise Unsupported("it has no `url`.")
    if re.search(r"\{[{%]", url):
        raise Unsupported("its address is a Jinja template, and `url` is fixed.")
    if watch.keyword("method") not in ("", "get"):
        raise Unsupported("only GET requests are made. To send a form, use `steps` on the page that has it.")

    own_interval = _interval(watch)
    uses_default = watch.flag("time_between_check_use_default", not own_interval)
    tags = shared.tags_of(url, watch.texts("tags"))
    tag_names = [str(tag.get("title") or "") for tag in tags] + [name.strip() for name in watch.text("tag").split(",")]
    tag_names = list(dict.fromkeys(filter(None, tag_names)))
    draft.keys = {
        "url": url,
        "title": title or watch.text("page_title"),
        "labels": {"tags": ",".join(tag_names)} if tag_names else {},
        "paused": watch.flag("paused") | application.flag("all_paused"),
        "every": duration(own_interval if own_interval and not uses_default else shared.interval),
    }
    own_limit = watch.take("time_schedule_limit")
    if not is_blank(_mapping(shared.requests.get("time_schedule_limit") if uses_default else own_limit).get("enabled")):
        draft.notes.append(f"`time_schedule_limit` was left out: {_ADVICE['time_schedule_limit']}")
    _request(draft, uuid, watch, tag_names, shared)
    layers = [FieldReader(tag, draft.notes) for tag in tags]
    _notifications(draft, watch, layers, application)

    backend = watch.keyword("fetch_backend")
    backend = application.keyword("fetch_backend") if backend in ("", "system") else backend
    in_browser = steps.fill(draft, watch, backend not in ("", "html_requests"))
    if backend.startswith("extra_browser"):
        draft.notes.append("Its own remote browser was left out: `browser.endpoint` sets one for all monitors.")
    match watch.keyword("processor"):
        case "" | "text_json_diff":
            text.fill(draft, watch, layers, application, in_browser, as_source=url != typed_url)
        case "restock_diff":
            own = shared.store.json(f"{uuid}/restock_diff.json").get("restock_diff")
            restock.fill(draft, watch, own, tags, in_browser)
        case other:
            raise Unsupported(f"text and numbers are compared here, which `{other}` doesn't do.")
    watch.discard(filter(_BOOKKEEPING.match, given))
    watch.finish(_ADVICE)


def _interval(settings: FieldReader) -> float:
    parts = settings.nested("time_between_check")
    seconds = sum((parts.number(unit) or 0) * length for unit, length in _SECONDS.items())
    in_minutes = settings.number("minutes_between_check")  # the oldest form
    return seconds or (in_minutes or 0) * 60


def _request(draft: MonitorDraft, uuid: str, watch: FieldReader, tag_names: list[str], shared: _GlobalSettings) -> None:
    """Sets the draft's headers and proxy."""
    headers = watch.mapping("headers") | shared.headers
    by_tag = ("headers-" + re.sub(r"[\W_]", "", name).lower() + ".txt" for name in tag_names)
    for file in ("headers.txt", f"{uuid}/headers.txt", *by_tag):
        lines = re.findall(r"(?m)^[ \t]*([^#:\s][^:\n]*):(.*)", shared.store.text(file))
        headers |= {name.strip(): value.strip() for name, value in lines}
    for name, value in headers.items():
        with draft.optional(f"The header {name}"):
            draft.set_headers({name: steps.reject_template(value)})

    chosen = watch.text("proxy")
    if chosen and chosen not in ("no-proxy", *shared.proxies):
        draft.notes.append("`proxy` was left out: a backup lacks proxies.json. Set `proxy`, or import the data folder.")
    elif chosen != "no-proxy" and shared.proxies:
        default = shared.proxies.get(str(shared.requests.get("proxy"))) or next(iter(shared.proxies.values()))
        draft.keys["proxy"] = shared.proxies[chosen] if chosen else default


def _notifications(draft: MonitorDraft, watch: FieldReader, tags: list[FieldReader], application: FieldReader) -> None:
    """Sets the receivers from the watch's notification URLs, or else its first tag's, or else the global ones."""
    layers = [watch, *(tag for tag in tags if not tag.flag("notification_muted")), application]
    urls = next(filter(None, [layer.texts("notification_urls") for layer in layers]), [])
    if watch.flag("notification_muted") | application.flag("all_muted"):
        draft.receivers = []
        draft.notes += ["It is muted, so it gets no receiver."] * bool(urls)
        return
    for url in (url.strip() for url in urls if not url.lstrip().startswith("#")):
        scheme, _, rest = url.partition("://")
        with draft.optional("A notification URL"):
            if not re.fullmatch(r"\w+", scheme) or not steps.reject_template(rest):
                raise Unsupported("it is not an Apprise URL.")
            if re.fullmatch("(get|put|patch|delete|head)s?", scheme):
                raise Unsupported("a `webhook` receiver sends only POST requests.")
            receiver: dict[str, Any] = {"apprise": url}
            if scheme in ("post", "posts"):
                receiver = {"webhook": {"url": f"{scheme.replace('post', 'http')}://{rest}"}}
                draft.notes.append(f"{scheme}:// became a `webhook`, whose JSON differs from what was sent before.")
            draft.receivers = [*(draft.receivers or ()), receiver]


def _mapping(given: Any) -> dict[str, Any]:
    return given if isinstance(given, dict) else {}
