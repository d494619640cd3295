import pytest

from browserwatch.config import truncation
from browserwatch.config.truncation import load_when_whole, looks_truncated, outline_of
from tests.programs import COMMAND, eventually, running
from tests.site import text

WHOLE = """monitors:
  a:
    url: http://a.example/
    values:
      price: {select: .price, type: number}

  # the same again
  b:
    url: http://b.example/
    values:
      price: {select: .price, type: number}
receivers:
  team:
    webhook:
      url: http://hook.example/path
"""


@pytest.fixture
def is_truncated(tmp_path):
    def outline(content):
        (file := tmp_path / "file").write_text(content)
        return outline_of(file)

    return lambda new, old: looks_truncated(outline(new), outline(old))


def test_a_cut_at_any_character_is_recognised(is_truncated):
    assert [at for at in range(len(WHOLE) - 1) if not is_truncated(WHOLE[:at], WHOLE)] == []


@pytest.mark.parametrize("old", [WHOLE, WHOLE.rstrip()], ids=["final newline", "none"])
def test_a_cut_is_recognised_after_an_edit(is_truncated, old):
    edited = WHOLE.replace("a.example", "elsewhere.example")
    cuts = range(edited.index("  b:") + 1, edited.index("      url: http://hook"))
    assert [at for at in cuts if not is_truncated(edited[:at], old)] == []


@pytest.mark.parametrize("ending", ["\n", ""], ids=["final newline", "none"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("", ""), ("a.example", "c.example"), ("/path", "/other"), ("/path", "/path\ntimezone: UTC"), ("  a:\n", "")],
)
def test_an_ordinary_edit_is_not_taken_for_a_cut(is_truncated, old, new, ending):
    whole = WHOLE.rstrip() + ending
    assert not is_truncated(whole.replace(old, new), whole)


def test_a_first_file_needs_no_final_newline(is_truncated):
    assert not is_truncated(WHOLE.rstrip(), "")


def test_a_file_that_stays_short_is_loaded_and_remembered(tmp_path, monkeypatch):
    monkeypatch.setattr(truncation, "WAIT_SECONDS", 0.05)
    file, memory = tmp_path / "file", tmp_path / "data" / "outline"
    for content in (WHOLE, WHOLE[:40]):
        file.write_text(content)
        assert load_when_whole(file, memory, lambda path: path.read_text()) == content
    assert str(outline_of(file).lines) in memory.read_text()


def test_check_waits_for_the_rest_of_a_monitor(site, project):
    site["/"] = text("5")
    value = {"type": "number", "alert": ["increase", "decrease"]}
    project.write({"a": {"url": site.url, "engine": "http", "values": {"v": value}}})
    project.run("check")
    site["/"], whole = text("4"), project.file.read_text()
    project.file.write_text(whole.removesuffix("        - decrease\n"))
    with running([COMMAND, "check"], project.folder / "log", cwd=project.folder, env=project.env) as check:
        eventually(lambda: "still being written" in project.log or check.poll() is not None)
        project.file.write_text(whole)
        assert check.wait(90) == 0
    assert "Alert:" in project.log
