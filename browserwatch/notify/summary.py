"""Words all that a message has to say about one monitor, before any limit on its size is applied."""

from collections.abc import Sequence
from dataclasses import dataclass

from browserwatch.model.alerts import RECENT_CHECKS, Alert, Notice
from browserwatch.model.templates import TemplateError
from browserwatch.model.text import one_line
from browserwatch.model.values import Value, same
from browserwatch.notify import templating, wording
from browserwatch.notify.folding import Run, runs_of
from browserwatch.notify.links import Links, links_of, safe_address
from browserwatch.notify.message import Message
from browserwatch.notify.priority import Priority, notice_priority
from browserwatch.notify.spans import Spans, linked, plain

# A template words one check. Where a monitor has more, the standard lines sum them up.
_MAX_FILLED = 3
_MAX_ROWS = 100


@dataclass(frozen=True, slots=True)
class Item:
    """One headline, with the details that may follow it."""

    kind: str
    # The value that it is about, for saying that it was left out.
    name: str
    news: Spans
    is_urgent: bool = False
    is_template: bool = False
    # The first of the rows that fired and that the headline doesn't name, and how many of those there are.
    rows: tuple[Spans, ...] = ()
    row_count: int = 0
    to_diff: tuple[Value, Value] | None = None


@dataclass(frozen=True, slots=True)
class Summary:
    """One monitor's part of a message."""

    notices: Sequence[Notice]
    items: tuple[Item, ...]
    links: Links
    advice: str
    # Why the template was not used, if it failed.
    warning: str


def summarise(notices: Sequence[Notice], message: Message) -> Summary:
    """Returns the summary of one monitor's notices. A template words changes only; failures keep their own words."""
    runs = runs_of(notices)
    changes = [one for one in notices if any(alert.kind == "change" for alert in one.alerts)]
    filled, warning = list[Item](), ""
    if changes and not message.brief and (template := changes[-1].template or message.template):
        try:
            filled = [_template_item(template, one, message) for one in _notices_to_fill(changes)]
        except TemplateError as error:
            warning = f"`message` failed for {notices[-1].monitor}, so the standard one is used. {error}"
    items = filled.copy()
    for run in runs:
        alert = run.folded()
        # A row that fired early in the run may have moved on before the run's last alert.
        since = notices[0] if alert.names_rows else run.notice
        now = wording.what_holds_now(alert, message.latest_values.get(since.id, {}))
        if now or len(filled) < len(changes) or alert.kind != "change":
            items.append(_standard_item(run, alert, now, quoting=not message.brief))
    return Summary(notices, tuple(items), links_of(notices, message), _advice(runs, message), warning)


def _notices_to_fill(changes: Sequence[Notice]) -> Sequence[Notice]:
    if len(changes) <= _MAX_FILLED:
        return changes
    urgent = [one for one in changes[:-1] if notice_priority(one) is Priority.URGENT]
    return [*urgent[1 - _MAX_FILLED :], changes[-1]]


def _template_item(template: str, notice: Notice, message: Message) -> Item:
    news = templating.fill(template, templating.variables_of(notice, message))
    if not plain(news).strip():
        raise TemplateError("The template gives no text.")
    return Item("change", "another alert", news, notice_priority(notice) is Priority.URGENT, is_template=True)


def _standard_item(run: Run, alert: Alert, now: str, quoting: bool) -> Item:
    """Returns the item for a run. `alert` is the run folded, and `now` says how the page has moved on from it."""
    name, is_urgent = one_line(alert.value or alert.kind, 40), run.rank == 0
    text = wording.news_of_run(alert, run.alerts, run.notice.at, quoting)
    if not quoting:
        return Item(alert.kind, name, linked(text, {}), is_urgent)
    rows = wording.fired_rows(alert)
    urls = [{row.label: safe_address(alert.links.get(row.key, ""))} for row in rows[:_MAX_ROWS]]
    in_headline = {label: url for one in reversed(urls[: wording.ROWS_IN_HEADLINE]) for label, url in one.items()}
    is_listed = len(rows) > wording.ROWS_IN_HEADLINE
    listed = tuple(linked(row.news, url) for row, url in zip(rows[1:], urls[1:], strict=False) if is_listed)
    to_diff = _to_diff(alert, run.alerts[-1])
    news = linked(text, in_headline) + linked(now and f" · {now}", {})
    return Item(alert.kind, name, news, is_urgent, False, listed, (len(rows) - 1) * is_listed, to_diff)


def _to_diff(folded: Alert, last: Alert) -> tuple[Value, Value] | None:
    """Returns what to compare. For a value that is back where it began, that is its latest change."""
    alert = last if same(folded.old, folded.new) else folded
    return alert.fired_part if wording.needs_diff(alert) else None


def _advice(runs: Sequence[Run], message: Message) -> str:
    """Returns what to do about a value that alerts on most checks. It is first given just before alerts are held."""
    counts = {name: run.notice.alert_counts.get(name, 0) for run in runs if (name := run.alerts[-1].value) and run.rank}
    name = max(counts, key=counts.__getitem__, default="")
    if counts.get(name, 0) < RECENT_CHECKS / 2:
        return ""
    last = next(run.alerts[-1] for run in runs if run.alerts[-1].value == name)
    fix = (
        "To quieten it, give it a threshold such as “moves_by”, or set “alert: never”."
        if isinstance(last.new, int | float)
        else "To quieten it, add what keeps changing to “exclude” or “ignore”. “browserwatch noise” finds it for you."
    )
    held = "" if message.digest else " While that lasts, you get a summary each hour."
    return f"The value “{one_line(name, 40)}” alerted on {counts[name]} of the last {RECENT_CHECKS} checks.{held} {fix}"
