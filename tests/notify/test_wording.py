import pytest

from browserwatch.model.alerts import Alert
from browserwatch.model.conditions import Condition
from browserwatch.notify.wording import describe
from tests.notify.samples import FAILING, PRICE_DROP, START, change, notice


@pytest.mark.parametrize(
    ("alert", "expected"),
    [
        (PRICE_DROP, "price 429 → 389 (−9.3%)"),
        (change(0, 5), "text 0 → 5"),
        (change(-10, -5), "text -10 → -5 (+50%)"),
        (change(10_000, 10_003), "text 10000 → 10003 (+0.03%)"),
        (change(10**7, 10**7 + 1), "text 10000000 → 10000001"),
        (change(False, True), "text false → true"),
        (change(None, 3.5), "text (none) → 3.5"),
        (change(390.0, 390.0, {"below": "400"}), "text is 390, below 400"),
        (change(10, 9, "decrease", "record_low"), "text 10 → 9 (−10%), a record low"),
        (
            Alert("change", "v", (Condition("moves_by", "5%"),), 100, 94, moved_from=200),
            "v 100 → 94 (−6%), −53% since 200",
        ),
        (change("Sold out", "In stock", {"contains": "in stock"}), "text “Sold out” → “In stock”, contains “in stock”"),
        (change("a\nb", "a\nb", {"unchanged_for": "7d"}), "text has 2 lines, unchanged for 7d"),
        (change("a\nb", "a\nc"), "text “b” → “c”"),
        (change("a\nb", "b\na"), "text changed (in a new order)"),
        (change(["a"], ["a", "b"]), "text gained “b”"),
        (change(["a", "b"], ["c"]), "text changed (1 item added, 2 items removed)"),
        (change({"tea": 4, "jam": 1}, {"tea": 5, "jam": 1}), "text “tea” 4 → 5 (+25%)"),
        (change({"tea": 4}, {"tea": 5, "jam": 1}), "text changed (1 row edited, 1 row added)"),
        (FAILING, "can't be read (3 failed checks). No route to the host."),
        (Alert("recovered", failures=4, failing_since=START - 5400), "works again, after 4 failed checks in 1h30m"),
    ],
)
def test_headline(alert, expected):
    assert describe(notice(alert)) == [f"Espresso: {expected}"]


def test_a_headline_is_one_short_line_without_control_characters():
    [line] = describe(notice(change("a\nb", "a\nb\n\x1b[31m" + "x" * 9000), title="Two\r\nlines"))
    assert line.startswith("Two lines: ")
    assert line.isprintable()
    assert len(line) < 120
