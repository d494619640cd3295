from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from browserwatch.config.emitting import Verbatim
from browserwatch.config.load import load, load_text
from browserwatch.config.writing import append_monitors, extend_lists, to_yaml
from browserwatch.model.errors import UserError
from browserwatch.model.monitor_parts import IgnoredPattern

NEW = {"new": {"url": "https://example.com/new", "values": {"price": {"select": "#price", "type": "number"}}}}
OLD = "monitors:\n  old:\n    url: https://example.com/old\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "monitors.yaml"


def is_subsequence(short, long):
    remaining = iter(long)
    return all(character in remaining for character in short)


def test_yaml_reads_as_a_person_would_type_it():
    assert to_yaml(NEW) == (
        "monitors:\n  new:\n    url: https://example.com/new\n    values:\n"
        "      price: {select: '#price', type: number}\n"
    )


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.text("${}:-#'\"\\ \n\t,[]&*!|>%@`~aNo0.é😀\u2028\x85\x00\ufeff") | st.text())
def test_any_text_loads_again_as_it_was(text):
    entry = {"url": "https://example.com", "title": text, "ignore": [text], "labels": {"a": text}}
    monitor = load_text(to_yaml({"a": entry}), variables={}).monitors["a"]
    assert (monitor.title, monitor.ignore, monitor.labels) == (text, (text,), {"a": text})


def test_only_verbatim_text_reads_the_environment():
    written = to_yaml({"a": {"url": "https://example.com", "title": "${HOME}", "user_agent": Verbatim("${HOME}")}})
    monitor = load_text(written, variables={"HOME": "here"}).monitors["a"]
    assert (monitor.title, monitor.user_agent) == ("${HOME}", "here")


@pytest.mark.parametrize(
    "before",
    [
        "",
        "# only a comment",
        "---\n",
        "monitors:",
        "monitors:  # none yet\n  # old:\n  #   url: x\ntimezone: UTC\n",
        "defaults: {every: 1h}\n",
        OLD,
        OLD.rstrip(),
        OLD + "...\n",
        OLD + "    title: |\n      Größe 😀\n\n# Where it is kept\nhistory: {keep: 7d}\n",
        "\ufeff# Größe 😀\r\n" + OLD.replace("\n", "\r\n"),
        "monitors: &all\n    old: {url: 'https://example.com/old'}  # why\n",
        "monitors: {old: {url: 'https://example.com/old'},}\n",
        '{"monitors": {"old": {"url": "https://example.com/old"}}}',
        '{"timezone": "UTC"}',
        "  monitors:\n    old:\n      url: https://example.com/old\n",
        OLD + "    headers:\n      Authorization: ${UNSET_TOKEN}\n",
    ],
)
def test_appending_only_adds(path, before):
    path.write_bytes(before.encode())
    append_monitors(path, NEW)
    after = path.read_bytes().decode()
    assert is_subsequence(before, after)
    assert after.count("\r\n") == (after.count("\n") if "\r\n" in before else 0)
    assert load(path, None).monitors["new"].values["price"].select == "#price"


def test_appending_follows_the_files_indentation_and_leaves_comments_with_their_lines(path):
    old = "monitors:\n    old:\n        url: https://example.com/old\n        # every: 1h\n"
    rest = "\n# Kept for a week\nhistory: {keep: 7d}\n"
    path.write_text(old + rest)
    append_monitors(path, {"new": {"url": "https://example.com/new"}})
    assert path.read_text() == f"{old}\n    new:\n        url: https://example.com/new\n{rest}"


def test_an_empty_section_in_braces_is_filled(path):
    path.write_text("monitors: {}  # none yet\n")
    append_monitors(path, NEW, {"team": {"apprise": Verbatim("${TEAM}")}})
    assert path.read_text().startswith("monitors:  # none yet\n  new:\n")
    assert load(path, {"TEAM": "ntfy://topic"}).settings.receivers["team"].apprise == "ntfy://topic"


def test_a_link_and_a_mode_are_kept(path, tmp_path):
    real = tmp_path / "real.yaml"
    real.write_text(OLD)
    real.chmod(0o640)
    path.symlink_to(real)
    append_monitors(path, NEW)
    assert path.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert list(load(real).monitors) == ["old", "new"]
    assert sorted(tmp_path.iterdir()) == [path, real]


def test_edits_made_at_once_all_arrive(path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: append_monitors(path, {f"m{number}": NEW["new"]}), range(12)))
    assert len(load(path).monitors) == 12


@pytest.mark.parametrize(
    ("before", "monitors", "expected"),
    [
        (OLD, {"old": NEW["new"]}, "already has `old`"),
        (OLD, {"new": {"url": "ftp://example.com"}}, "not a web address"),
        ("defaults: {engine: http}\n" + OLD, NEW, "needs a browser"),
        (OLD + "    evry: 1h\n", NEW, "monitors.yaml:4: `evry`"),
        ("monitors: [\n", NEW, "not valid YAML"),
    ],
)
def test_a_refused_edit_changes_nothing(path, before, monitors, expected):
    path.write_text(before)
    with pytest.raises(UserError, match=expected):
        append_monitors(path, monitors)
    assert path.read_text() == before


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(UserError, match="can't be written: No such file"):
        append_monitors(tmp_path / "nowhere" / "monitors.yaml", NEW)


@pytest.mark.parametrize(
    ("keys", "kept"),
    [
        ("", ()),
        ("    exclude: []\n", ()),
        ("    exclude: [.a]  # why\n", (".a",)),
        ("    exclude: .a, .b  # why\n", (".a, .b",)),
        ("    exclude:\n    - .a  # why\n    every: 1h\n", (".a",)),
        ("    exclude:\n      - .a\n      - '#clock'\n", (".a",)),
        ("    exclude: *list\n", (".shared",)),
        ("    <<: *base\n", (".shared",)),
        ("    exclude: ${NOISE}\n", (".from-environment",)),
    ],
)
def test_lists_grow_however_they_are_written(path, keys, kept):
    other = "  other: {url: 'https://example.com', <<: *base}\n"
    path.write_text(f"x-base: &base {{exclude: &list [.shared]}}\n{OLD}{keys}{other}")
    extend_lists(path, "old", {"exclude": ["#clock"], "ignore": [{"regex": r"\d+ views"}, "${x}"]})
    monitors = load(path, {"NOISE": ".from-environment"}).monitors
    assert monitors["old"].exclude == (*kept, "#clock")
    assert monitors["old"].ignore == (IgnoredPattern(regex=r"\d+ views"), "${x}")
    assert monitors["other"].exclude == (".shared",)
    assert path.read_text().count("# why") == keys.count("# why")


def test_a_monitor_in_braces_is_extended(path):
    path.write_text("monitors:\n  old: {url: 'https://example.com'}\n")
    extend_lists(path, "old", {"exclude": [".ad"]})
    assert path.read_text() == "monitors:\n  old: {url: 'https://example.com', exclude: [.ad]}\n"


@pytest.mark.parametrize(
    ("name", "expected"), [("old", "share an anchor"), ("twin", "from an anchor"), ("none", "has no monitor")]
)
def test_an_edit_that_would_reach_another_monitor_is_refused(path, name, expected):
    before = "monitors:\n  old: &old\n    url: https://example.com\n  twin: *old\n"
    path.write_text(before)
    with pytest.raises(UserError, match=expected):
        extend_lists(path, name, {"exclude": [".ad"]})
    assert path.read_text() == before
