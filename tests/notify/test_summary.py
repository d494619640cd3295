"""What a message says about one monitor: the rows that fired, folded runs, links and right-to-left text."""

import re
from dataclasses import replace
from itertools import pairwise

import pytest

from browserwatch.model.alerts import Alert
from browserwatch.model.conditions import parse_condition
from browserwatch.notify.layout import LayoutLimits, as_text, lay_out
from browserwatch.notify.links import safe_address
from browserwatch.notify.message import Message
from browserwatch.notify.wording import news
from tests.notify.channels.test_email import composed
from tests.notify.channels.test_slack import assert_valid, payload
from tests.notify.samples import FAILING, START, change, message, notice

LIMITS = LayoutLimits(in_full=2, headlines=3, diff_lines=6, width=60)
PRICES = {f"Kettle {number}": 80.0 for number in range(40)}


def rows(old, new, *fired, links=None):
    conditions, keys = zip(*((parse_condition(one), tuple(keys)) for one, keys in fired), strict=True)
    return Alert("change", "price", conditions, old, new, keys_by_condition=keys, links=links or {})


def waited(one, latest):
    return Message((one,), latest_values={one.id: latest})


def text_of(*alerts):
    return as_text(lay_out(Message(tuple(map(notice, alerts))), LIMITS))


@pytest.mark.parametrize(
    ("alert", "expected"),
    [
        (
            rows(PRICES, dict.fromkeys(PRICES, 81.0) | {"Kettle 7": 40.0}, ({"moves_by": "10%"}, ["Kettle 7"])),
            "“Kettle 7” 80 → 40 (−50%)",
        ),
        (
            rows({"a": 60, "b": 65}, {"a": 60, "b": 65}, ({"below": "70"}, "ab")),
            "“a” is 60, below 70; “b” is 65, below 70",
        ),
        (
            rows({"a": 90, "b": 71}, {"a": 180, "b": 69}, ("change", "ab"), ({"below": "70"}, "b")),
            "“b” 71 → 69 (−2.8%), below 70; “a” 90 → 180 (+100%)",
        ),
        (
            rows(PRICES, dict.fromkeys(PRICES, 81.0) | {"Kettle 7": 40.0}, ("change", PRICES)),
            "“Kettle 7” 80 → 40 (−50%), and 39 more rows",
        ),
        (
            rows({"a": 96}, {"a": 90}, ({"moves_by": "10%"}, "a")),
            "“a” 96 → 90 (−6.2%), 10% or more over several checks",
        ),
        (rows({}, {"a": {"cost": 5, "link": "https://x.example"}}, ("new", "a")), "gained “a” (cost 5)"),
    ],
)
def test_a_headline_leads_with_the_rows_that_fired(alert, expected):
    assert news(alert, START) == f"price {expected}"


def test_only_a_rows_own_http_link_works():
    new = dict.fromkeys(["good", "bad", "see evil.example", "d"], 1)
    links = {"good": "https://shop.example/a b|c>(d)", "bad": "javascript:alert(1)"}
    what = message(rows({}, new, ("new", new), links=links))
    body, mail, address = payload(what), composed(what), "https://shop.example/a%20b%7Cc%3E%28d%29"
    assert_valid(body)
    assert f"<{address}|“good”>" in body["text"]
    assert set(re.findall(r'href="([^"]*)', mail.html)) == {address, "https://shop.example/espresso"}
    assert address in mail.text
    assert not re.search(r"javascript|evil\.example", f"{body}{mail.text}{mail.html}")


@pytest.mark.parametrize(
    "url", ["ftp://a.example", "https://shop.example@evil.example/", "https://a b/", "//a.example"]
)
def test_a_misleading_address_is_no_link(url):
    assert safe_address(url) == ""


def test_it_links_to_the_diff_of_the_whole_run_and_to_pausing_and_accepting():
    own = {"monitor": "ann/my shop", "link": "https://shop.example/buy"}
    notices = notice(baseline_id=4, **own), notice(baseline_id=5, **own), notice(FAILING, can_accept=True, **own)
    what = Message(notices, entry_ids={notices[1].id: 6}, public_url="https://watch.example/w/")
    here = "https://watch.example/w/monitors/ann/my%20shop"
    assert [link.url for link in lay_out(what, LIMITS).in_full[0].links] == [
        "https://shop.example/buy",
        f"{here}/diff?from=4&to=6",
        f"{here}?action=accept",
        f"{here}?action=pause",
    ]
    assert f"<{here}?action=pause|Pause>" in payload(what)["text"]
    assert f'href="{here}/diff?from=4&amp;to=6"' in composed(what).html


def test_a_run_keeps_its_extremes_and_any_condition_that_became_true():
    text = text_of(change(10, 4), change(4, 12), change(12, 11))
    assert "text 10 → 11 (+10%) · 3 alerts, lowest 4, highest 12" in text
    assert "text is back at 10 · 2 alerts, lowest 4" in text_of(change(10, 4), change(4, 10))
    assert "10 → 4 (−60%), below 5" in text_of(change(10, 4, {"below": "5"}), change(4, 10))


def test_a_run_names_every_row_that_fired_in_it():
    text = text_of(
        rows({"a": 1}, {"a": 2, "b": 7}, ("change", "ab")),
        rows({"a": 2, "b": 7}, {"a": 3, "c": 9}, ("change", "abc")),
    )
    assert "price “a” 1 → 3 (+200%); lost “b” (7); gained “c” (9) · 2 alerts" in text


def test_every_monitor_is_named_before_any_gets_a_second_line():
    alerts = [replace(change(1, 2), value=name) for name in ("first", "second")]
    what = Message(tuple(notice(*alerts, monitor=f"m{n}", title=f"Shop {n}") for n in range(9)))
    room = len(as_text(lay_out(what, LIMITS))) - 1
    layout = lay_out(what, LIMITS, lambda one: len(as_text(one)) <= room)
    assert (as_text(layout).count("Also: second."), layout.left_over) == (9, frozenset())


def test_each_side_of_an_arrow_is_isolated_in_right_to_left_text():
    what = message(change("במלאי", "אזל"), title="חנות")
    expected = "\u2068חנות\u2069: text \u2066“\u2068במלאי\u2069” → “\u2068אזל\u2069”\u2069"
    assert composed(what).subject == expected
    assert payload(what)["text"].startswith(expected)


def test_a_burst_is_a_list_with_details_only_where_there_are_some():
    plain = [notice(monitor=f"m{number}") for number in range(5)]
    assert lay_out(Message(tuple(plain)), LIMITS).in_full == ()
    layout = lay_out(Message((*plain, notice(change(5, 3, {"below": "4"}), title="Urgent"))), LIMITS)
    assert ([view.title for view in layout.in_full], len(layout.in_brief)) == (["Urgent"], 5)


def test_the_rows_that_a_headline_has_no_room_for_are_listed():
    text = text_of(rows(PRICES, dict.fromkeys(PRICES, 81.0), ("change", PRICES)))
    assert "“Kettle 0” 80 → 81 (+1.2%), and 39 more rows\n• “Kettle 1” 80 → 81" in text
    assert "• and 33 more" in text


@pytest.mark.parametrize(
    ("alert", "latest", "ending"),
    [
        (change(10, 4, {"below": "5"}), {"text": 12}, "below 5 · now 12"),
        (change(10, 4, {"below": "5"}), {"text": 4}, "below 5"),
        (change(10, 4, {"below": "5"}), {"renamed": 12}, "below 5"),
        (change("a", "b"), {"text": "c\nd"}, "“a” → “b” · changed again since"),
        (rows({"a": 8, "b": 8}, {"a": 4, "b": 8}, ("change", "a")), {"price": {"a": 9, "b": 1}}, " · now “a” is 9"),
        (rows({"a": 8, "b": 8}, {"a": 4, "b": 8}, ("change", "a")), {"price": {"a": 4, "b": 1}}, "(−50%)"),
        (rows([], ["a"], ("new", "a")), {"price": []}, "gained “a” · now “a” is gone"),
        (rows(["a"], [], ("removed", "a")), {"price": ["a"]}, "lost “a” · now “a” is back"),
        (rows({}, {"a": {"cost": 5}}, ("new", "a")), {"price": {"a": {"cost": 7}}}, " · now “a” has cost 7"),
    ],
)
def test_an_alert_that_waited_says_what_holds_now(alert, latest, ending):
    assert lay_out(waited(notice(alert), latest), LIMITS).subject.endswith(ending)


def test_what_holds_now_follows_a_template_as_inert_text_and_stays_out_of_a_brief_message():
    what = waited(notice(change("a", "b"), template="Buy!"), {"text": "@everyone"})
    assert lay_out(what, LIMITS).subject == "Espresso: Buy!; text “a” → “b” · now “@\u200beveryone”"
    assert "everyone" not in as_text(lay_out(replace(what, brief=True), LIMITS))


def test_a_run_names_what_it_passed_through():
    assert "is back at “up” · 2 alerts, in between “down”" in text_of(change("up", "down"), change("down", "up"))
    steps = [{"api": "up", "ms": 5}, {"api": "down", "ms": 90}, {"api": "up", "ms": 6}]
    text = text_of(*(rows(old, new, ("change", new)) for old, new in pairwise(steps)))
    assert "2 alerts, in between “ms” 90, “api” “down”" in text


def test_the_biggest_move_leads_a_burst():
    alerts = {
        "small": change(100, 99),
        "row": rows({"a": 100, "b": 1}, {"a": 50, "b": 9}, ("change", "a")),
        "big": change(100, 30),
        "text": change("up", "down"),
        "urgent": change(100, 99.9, {"below": "100"}),
    }
    layout = lay_out(Message(tuple(notice(one, monitor=name, title=name) for name, one in alerts.items())), LIMITS)
    assert [view.title for view in (*layout.in_full, *layout.in_brief)] == ["urgent", "text", "big", "row", "small"]


def test_the_alert_that_paused_its_monitor_offers_to_resume_it():
    what = replace(message(pauses_monitor=True), public_url="https://watch.example")
    assert [link.text for link in lay_out(what, LIMITS).in_full[0].links][-1] == "Resume"


def test_a_row_that_left_before_the_last_alert_of_its_run_is_gone():
    first, last = notice(rows([], ["a"], ("new", "a"))), notice(rows(["a"], ["b"], ("new", "b")))
    what = Message((first, last), latest_values={first.id: {"price": ["b"]}})
    assert lay_out(what, LIMITS).subject.endswith("2 alerts · now “a” is gone")
