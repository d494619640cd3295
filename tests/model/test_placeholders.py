import json
from datetime import UTC, datetime
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from browserwatch.model import escaping
from browserwatch.model.monitor import Monitor
from browserwatch.model.placeholders import fill
from browserwatch.model.templates import TemplateError

LATE = datetime(2031, 3, 29, 23, 30, tzinfo=UTC)
DAY = 86400


def monitor(url="http://a.example/", **keys):
    return Monitor.model_validate({"name": "m", "url": url, **keys})


def address(template, value):
    return fill({"url": template}, {"v": value}, LATE)["url"]


def test_dates_are_those_of_the_monitors_time_zone():
    keys = {"title": '{{ date("-1w", "%A %-d") }}', "labels": {"day": "{{today}}"}, "steps": [{"goto": "/{{ today }}"}]}
    written = monitor('http://a.example/{{ date("%Y/%m") }}?to={{ date("+7d", "%d.%m.%Y") }}', **keys)
    assert written.filled(LATE.timestamp()).url == "http://a.example/2031/03?to=05.04.2031"
    berlin = written.model_copy(update={"timezone": "Europe/Berlin"}).filled(LATE.timestamp())
    assert (berlin.title, berlin.labels, berlin.steps[0].goto) == ("Sunday 23", {"day": "2031-03-30"}, "/2031-03-30")


def test_a_new_day_is_a_new_request_with_the_same_baseline():
    written = monitor("http://a.example/?on={{ today }}")
    one, next_day = written.filled(0), written.filled(0).filled(DAY)
    assert written.baseline_digests == one.baseline_digests == next_day.baseline_digests
    assert one.reading_digest == written.filled(60).reading_digest != next_day.reading_digest
    assert monitor('http://a.example/?on={{ date("+1d") }}').baseline_digests != written.baseline_digests


@pytest.mark.parametrize(
    "keys",
    [
        {"title": "The {{ mustache }} manual {% raw"},
        {"steps": [{"script": "if (a) {{ b(); }} html = '{{ price }}'"}]},
        {"steps": [{"fill": {"select": "#password", "text": "a{{b}}c"}}]},
        {"url": "http://a.example/?q={%22a%22:1}&c={{campaign.name}}"},
    ],
)
def test_braces_that_are_no_placeholder_stay(keys):
    written = monitor(**keys)
    assert written.filled(0) is written


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"url": "http://a.example/{{ sku }}"}, "Add `for_each: {sku"),
        ({"url": ["http://a.example/"]}, "for_each: {url:"),
        ({"url": "{{ today }}"}, "not a web address"),
        ({"url": "http://{{today}}.example/"}, "host"),
        ({"title": '{{ date("soon") }}'}, "whole days"),
        ({"title": '{{ date("+1h") }}'}, "whole days"),
        ({"title": '{{ date("", "%99999Y") }}'}, "no field"),
        ({"title": "{{ today.__class__ }}"}, "unsafe"),
        ({"title": "{{ today }}" * 51}, "50 placeholders"),
        ({"title": "{{ today" + " | replace('0', '0000000000')" * 9 + " | length }}"}, "too much work"),
    ],
)
def test_mistakes_are_refused_at_load(keys, expected):
    with pytest.raises(ValidationError) as refusal:
        monitor(**keys)
    assert expected in str(refusal.value)


@given(st.text(st.characters(codec="utf-8"), min_size=1).filter(lambda text: text not in (".", "..")))
def test_any_value_is_one_segment_or_parameter(value):
    parts = urlsplit(address("http://a.example/p/{{ v }}?q={{ v | urlencode }}", value))
    assert (parts.netloc, parse_qs(parts.query)) == ("a.example", {"q": [value]})
    assert list(map(unquote, parts.path.split("/"))) == ["", "p", value]


@given(st.text(st.characters(codec="utf-8")))
def test_any_value_is_one_string_in_a_json_body(value):
    assert json.loads('{"a": "x' + escaping.in_body(value, '{"a": "x') + '"}') == {"a": f"x{value}"}


def test_whole_paths_and_hosts():
    assert address("http://a.example{{ v }}", "/a b/c?d=1") == "http://a.example/a%20b/c?d=1"
    assert address("http://a.example/{{ v | safe }}", "a/b") == "http://a.example/a/b"
    assert address("{{ v }}", "http://b.example/a?b=%20") == "http://b.example/a?b=%20"
    for template, value in [("http://{{ v }}.example/", "b.test/"), ("http://a.example{{ v|safe }}", "@b.test")]:
        with pytest.raises(TemplateError, match="host"):
            address(template, value)


def test_a_value_is_never_a_template():
    child = monitor("http://a.example/{{ v }}", title="{{ v }} {{ today }}", for_each={"v": ["a"]})
    assert child.with_variables({"v": "{{ 6 * 7 }}"}).filled(0).filled(0).title == "{{ 6 * 7 }} 1970-01-01"


def test_only_the_authors_own_values_may_be_code():
    steps = monitor("http://a.example/", steps=[{"script": "{{ v | safe }}"}], for_each={"v": ["a()"]})
    assert steps.with_variables({"v": "a()"}, is_own=True).steps[0].script == "a()"
    with pytest.raises(TemplateError, match="`safe` is only"):
        steps.with_variables({"v": "a()"})


def test_values_stay_data_in_selectors_and_scripts(watcher):
    value = "1\"'], #other, [a=`${x}` \\ ü😀"
    watcher.site["/"] = (
        "<button id=other onclick='v.append(`other `)'>a</button><button id=own onclick='v.append(`own `)'>b</button>"
        f"<p id=v></p><script>own.dataset.sku = wanted = {json.dumps(value)}</script>"
    )
    steps = [
        {"click": '[data-sku="{{ v }}"]'},
        {"script": "document.querySelector('[data-sku=\"{{ v }}\"]').click()"},
        {"script": "// it's\nv.append([{{ v }}, '{{ v }}', \"{{ v }}\", `{{ v }}`].every(one => one === wanted))"},
    ]
    child = watcher.monitor(steps=steps, values={"v": "#v"}, for_each={"v": [value]}).with_variables({"v": value})
    [record] = watcher.check_all([child.model_copy(update={"for_each": None})])
    assert record.verdict.reading.values == {"v": "own own true"}


def test_a_new_days_page_is_compared_with_the_baseline(watcher):
    def day(title, body):
        watcher.clock.now += DAY
        today = datetime.fromtimestamp(watcher.clock.now, UTC)
        watcher.site[f"/{today:%Y-%m-%d}"] = f"<script>document.title = '{today:{title}}'</script>{body}"
        return watcher.check(url=watcher.site.url + "/{{ today }}")

    menu = "<h1>Menu</h1><ul class=dishes><li>Soup with bread<li>Pie with peas</ul>"
    assert [day("Menu for %A %d", menu).status for _ in range(2)] == ["first", "unchanged"]
    assert day("Maintenance", "<div class=notice>Back soon</div>").state.failure.reason == "replaced"
    closed = day("Menu for %A %d", "<p class=closed>Closed</p>")
    assert (closed.status, closed.edited, len(closed.alerts)) == ("changed", (), 1)


def test_a_new_day_is_asked_for_even_while_checks_skip_rendering(watcher):
    async def by_day(request):
        return f"<p id=v>{request.query['on']}</p>"

    def check():
        return watcher.check(url=watcher.site.url + "/?on={{ today }}", values={"v": "#v"})

    watcher.site["/"], watcher.clock.now = by_day, LATE.timestamp()
    assert [check().status for _ in range(5)] == ["first", *["unchanged"] * 4]
    watcher.clock.now += 3600
    assert check().reading.values == {"v": "2031-03-30"}
