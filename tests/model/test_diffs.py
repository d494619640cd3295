import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from browserwatch.model import diffs
from browserwatch.model.diffs import Line, diff

MARKS = {"same": " ", "removed": "-", "added": "+", "gap": "…"}


def rendered(lines: list[Line]) -> list[str]:
    return [MARKS[line.kind] + "".join(f"[{text}]" if new else text for text, new in line.parts) for line in lines]


def sides(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    lines = diff("\n".join(old), "\n".join(new), context=len(old))
    return [one.text for one in lines if one.kind != "added"], [one.text for one in lines if one.kind != "removed"]


def changed_lines(old: list[str], new: list[str]) -> int:
    return sum(line.kind in ("added", "removed") for line in diff("\n".join(old), "\n".join(new)))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("same", "same", []),
        (["a", "b"], ["b", "a"], []),
        (None, "here", ["+[here]"]),
        ("Price: 1,299.00 today", "Price: 1,199.00 today", ["-Price: [1,299.00] today", "+Price: [1,199.00] today"]),
        ("It is sold out now", "It is in stock now", ["-It is [sold out] now", "+It is [in stock] now"]),
        ("本日は在庫があります", "本日は在庫がありません", ["-本日は在庫がありま[す]", "+本日は在庫がありま[せん]"]),
        ("यह किताब है", "यह कुर्सी है", ["-यह [किताब] है", "+यह [कुर्सी] है"]),
        ({"tea": 3.0, "jam": 5.0}, {"jam": 5.0, "tea": 4.0}, [" jam: 5", "-tea: [3]", "+tea: [4]"]),
        (
            "Monday: 3 slots\nTuesday: 4 slots",
            "Notice!\nMonday: 2 slots\nTuesday: 1 slots",
            ["+[Notice!]", "-Monday: [3] slots", "+Monday: [2] slots", "-Tuesday: [4] slots", "+Tuesday: [1] slots"],
        ),
    ],
)
def test_marks_the_words_that_changed(old, new, expected):
    assert rendered(diff(old, new)) == expected


def test_gaps_stand_for_what_lies_beyond_the_context():
    old, new = "\n".join("abcdefghijk"), "\n".join("abCdefghIjk")
    assert rendered(diff(old, new, 1)) == ["…", " b", "-[c]", "+[C]", " d", "…", " h", "-[i]", "+[I]", " j", "…"]
    assert rendered(diff(old, new, 0)) == ["…", "-[c]", "+[C]", "…", "-[i]", "+[I]", "…"]


texts = st.lists(st.text("ab 語", min_size=1, max_size=3), max_size=40)


@settings(derandomize=True, deadline=None)
@given(texts, texts, st.sampled_from([2, 4, 1024]))
def test_both_sides_can_be_read_back(old, new, window):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(diffs, "_WINDOW", window)
        assert sides(old, new) == ((old, new) if old != new else ([], []))


def test_a_long_move_costs_only_the_lines_that_moved():
    old = [f"line {number}" for number in range(8000)]
    assert changed_lines(old, old[2000:] + old[:2000]) == 4000


def test_scattered_edits_among_repeating_lines_stay_small():
    chance = random.Random(1)
    old = [chance.choice(["yes", "no", "maybe"]) for _ in range(6000)]
    new = [line for index, line in enumerate(old) if index % 500 != 7]
    assert changed_lines(["once", *old], [*new, "once"]) <= 16


def test_one_word_is_found_in_a_huge_line():
    words = [f"w{number % 977}" for number in range(50_000)]
    _, added = diff(" ".join(words), " ".join([*words[:30_000], "fresh", *words[30_001:]]))
    assert [text for text, changed in added.parts if changed] == ["fresh"]


def test_comparisons_grow_in_step_with_the_size(monkeypatch):
    cells, exact = [], diffs.Indel.opcodes
    monkeypatch.setattr(diffs.Indel, "opcodes", lambda old, new: cells.append(len(old) * len(new)) or exact(old, new))

    def work(count: int) -> int:
        chance = random.Random(count)
        cells.clear()
        diff(*("\n".join(chance.choices("abcd", k=count)) for _ in range(2)))
        return sum(cells)

    assert work(20_000) < 15 * work(2_000)
