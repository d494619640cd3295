from hypothesis import given
from hypothesis import strategies as st

from browserwatch.model.diffs import diff
from browserwatch.model.noise_marks import changed_words, is_only_noise, marked_diff, without_noise

TEXTS = st.lists(st.text("ab 1.-", min_size=1, max_size=12), max_size=6).map("\n".join)


def marks(lines):
    """Returns the changed and the noisy parts of each line that has either."""
    found = [
        ([text.strip() for text, real in one.parts if real], [one.parts[at][0] for at in one.noise]) for one in lines
    ]
    return [pair for pair in found if any(pair)]


def test_noise_right_beside_a_change_is_told_from_it():
    lines = marked_diff("v", "Price now 389 7001\nVisit 5", "Price now 349 7002\nVisit 6", [{"v": ("389", "349")}])
    assert marks(lines) == [(["389"], ["7001"]), (["349"], ["7002"]), ([], ["5"]), ([], ["6"])]
    assert without_noise(lines) == ("Price now 389 …", "Price now 349 …")
    assert not is_only_noise(lines)


def test_a_diff_over_several_entries_keeps_the_changes_of_each():
    between = [{"v": ("1", "2")}, {"v": ()}, {"v": ("red", "blue")}]
    lines = marked_diff("v", "Stock 1, colour red, visit 70", "Stock 2, colour blue, visit 90", between)
    assert marks(lines) == [(["1", "red"], ["70"]), (["2", "blue"], ["90"])]


def test_nothing_is_marked_across_an_entry_that_does_not_say_what_changed():
    assert marked_diff("v", "a 1", "a 2", [{"v": ()}, {}]) == diff("a 1", "a 2")
    assert is_only_noise(marked_diff("v", "a 1", "a 2", [{"v": ()}]))


@given(TEXTS, TEXTS)
def test_a_change_with_no_noise_beside_it_is_never_marked(old, new):
    assert marked_diff("v", old, new, [{"v": changed_words(old, new)}]) == diff(old, new)


@given(TEXTS, TEXTS, st.lists(st.sampled_from(["a", "b", "1", "."])))
def test_marking_keeps_the_text(old, new, real):
    assert [one.text for one in marked_diff("v", old, new, [{"v": real}])] == [one.text for one in diff(old, new)]
