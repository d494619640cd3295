import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from browserwatch.model.diffs import Line
from browserwatch.notify.escaping import ZERO_WIDTH_SPACE, break_links, break_links_in_line
from browserwatch.notify.excerpts import excerpt
from browserwatch.notify.layout import LayoutLimits, as_text, lay_out
from browserwatch.notify.message import Message
from tests.notify.samples import FAILING, change, notice, page_text

LIMITS = LayoutLimits(in_full=2, headlines=3, diff_lines=6, width=60)


@pytest.mark.parametrize(
    "live", ["@here", "a@b", "<!channel>", "https://x", "evil.com", "пример.рф", "192.0.2.1", "[a](b)", "```", "tel:1"]
)
def test_links_and_mentions_are_broken_invisibly(live):
    assert live not in break_links(live)
    assert break_links(live).replace(ZERO_WIDTH_SPACE, "") == live


def test_ordinary_text_is_left_alone():
    text = "It costs 1,299.50 at 10:30. Sold out (e.g. on 1.2.2027) <b>"
    assert break_links(text) == text


@settings(derandomize=True, deadline=None)
@given(page_text, st.integers(1, 9))
def test_a_link_is_broken_wherever_the_parts_divide_it(text, size):
    parts = tuple((text[start : start + size], False) for start in range(0, len(text), size))
    assert break_links_in_line(Line("added", parts)).text == break_links(text)


@settings(derandomize=True, deadline=None)
@given(page_text, page_text, st.integers(2, 8), st.integers(20, 60))
def test_an_excerpt_keeps_within_its_room(old, new, max_lines, width):
    lines = excerpt(old, new, max_lines, width, 1).lines
    assert len(lines) <= max_lines
    assert all(len(line.text.replace(ZERO_WIDTH_SPACE, "")) <= width for line in lines)


def test_a_change_deep_in_a_long_line_stays_in_view():
    shown = excerpt("a " * 900 + "old" + " z" * 900, "a " * 900 + "new" + " z" * 900, 6, 60, 1)
    assert re.fullmatch(r"- ….*old.*…\n\+ ….*new.*…", shown.text)
    assert "cut" in shown.cut


def test_a_long_removal_leaves_room_for_what_replaced_it():
    shown = excerpt("\n".join(["gone"] * 50), "\n".join(["fresh"] * 50), 6, 60, 1)
    assert shown.text == "- gone\n- gone\n  …\n+ fresh\n+ fresh"
    assert shown.cut == "Cut here: 96 more changed lines."


def test_an_outage_is_summed_up_and_does_not_hide_a_change():
    outage = [notice(FAILING, monitor=f"m{number}", title=f"Shop {number}") for number in range(200)]
    layout = lay_out(Message((*outage, notice())), LIMITS)
    assert layout.subject == "1 monitor changed, 200 failing: Espresso, Shop 0, Shop 1 and 198 more"
    assert "429 → 389" in as_text(layout)
    assert "Shop 199: can't be read" in as_text(layout)


def test_a_brief_message_holds_nothing_from_the_page():
    layout = lay_out(Message((notice(change("a\nb", "a\nspam"), FAILING),), brief=True), LIMITS)
    assert not re.search("spam|route", layout.subject + as_text(layout))
    assert "left out" in layout.note


def test_times_are_in_the_monitors_zone():
    [view] = lay_out(Message((notice(timezone="Asia/Tokyo"),)), LIMITS).in_full
    assert view.when == "15 Jan 2027, 17:00 JST"
