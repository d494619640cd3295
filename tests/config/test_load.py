import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.config.document import parse
from browserwatch.config.load import load, load_text
from browserwatch.config.problems import ConfigError
from browserwatch.model.errors import UserError

CLEAN = """defaults:
  every: 1h
monitors:
  café:
    url: https://a.example/
    steps:
      - script: |
          one()
          two()
    values:
      price: {select: .price, type: number}
"""


def monitor(text, variables=None):
    return next(iter(load_text(text, variables=variables or {}).monitors.values()))


def test_mappings_merge_lists_of_noise_append_and_the_rest_replaces():
    loaded = monitor("""
        timezone: Asia/Tokyo
        defaults: {every: 1h, labels: {a: 1, b: 1}, exclude: .ad, wait_for: main, values: {x: .x}}
        monitors:
          m: {url: 'http://a.example', cron: '0 8 * * *', labels: {b: 2}, exclude: [.clock], wait_for: p,
              values: {y: .y}}
    """)
    assert (loaded.labels, loaded.exclude, loaded.wait_for) == ({"a": "1", "b": "2"}, (".ad", ".clock"), ("p",))
    assert (list(loaded.values), loaded.cron, loaded.timezone) == (["y"], "0 8 * * *", "Asia/Tokyo")


def test_anchors_and_merges():
    loaded = monitor("""
        x-shop: &shop {every: 5m, title: '$${shop}', url: 'http://old.example'}
        x-unused: ${NOT_SET}
        monitors:
          m: {url: 'http://a.example', <<: *shop}
    """)
    assert (loaded.url, loaded.every, loaded.title) == ("http://a.example", 300, "${shop}")


@pytest.mark.parametrize("typed", ["No", "1.10", "007", "1:30", "2030-01-31", "true", "1e3"])
def test_text_stays_as_it_was_typed(typed):
    loaded = monitor(
        f"monitors:\n  {typed}:\n    url: http://a.example\n    values: {{v: {{alert: {{equals: {typed} }}}}}}"
    )
    assert (loaded.name, loaded.values["v"].alert[0].operand) == (typed, typed)


def test_variables_are_filled_after_parsing(tmp_path):
    (tmp_path / "token").write_text("from a file\n")
    text = "monitors:\n  m:\n    url: http://a.example\n    title: ${A} ${B} ${C:-none} ${D:-empty}\n    every: ${E}"
    loaded = monitor(text, {"A": "x: [${y}", "B_FILE": str(tmp_path / "token"), "D": "", "E": "5m"})
    assert (loaded.title, loaded.every) == ("x: [${y} from a file none empty", 300)


def test_secrets_are_known_by_name_or_by_place():
    text = """monitors:
      m:
        url: https://me:in-the-url@${HOST}/p?q=${QUERY}
        headers: {Authorization: Bearer typed-token, Accept: text/html}
        title: ${API_TOKEN}
    """
    config = load_text(text, variables={"HOST": "a.example", "QUERY": "in-the-query", "API_TOKEN": "by-its-name"})
    assert config.monitors["m"].url == "https://a.example/p?q=in-the-query"
    assert (
        config.secrets.mask("in-the-url in-the-query typed-token by-its-name a.example text/html")
        == "*** *** *** *** a.example text/html"
    )


def test_without_the_environment_other_mistakes_still_show():
    text = "monitors:\n  m:\n    url: ${URL}\n"
    load_text(text, variables=None)
    for mistake in ("    every: soon", "    evry: ${EVERY}", "    notify: nobody"):
        with pytest.raises(ConfigError, match=r"^monitors\.yaml:4: "):
            load_text(text + mistake, variables=None)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "---\n" + CLEAN + "...\n",
        CLEAN.rstrip(),
        CLEAN.replace("1h", "1H   # hourly").replace("number", "Number"),
        CLEAN + "receivers:\n  # none yet\n",
    ],
)
def test_a_file_as_people_save_it(tmp_path, saved):
    (tmp_path / "monitors.yaml").write_bytes(saved.encode())
    assert load(tmp_path / "monitors.yaml").monitors == load_text(CLEAN).monitors


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named_as_the_cause(tmp_path, encoding):
    (tmp_path / "monitors.yaml").write_bytes(CLEAN.encode(encoding))
    with pytest.raises(UserError, match="UTF-8"):
        load(tmp_path / "monitors.yaml")


def test_one_monitor_of_a_large_file_loads_alone_unless_it_needs_the_others(tmp_path):
    entries = "".join(f"  m{n}: {{url: 'http://a.example/{n}', values: {{v: .v}}}}\n" for n in range(3000))
    file = tmp_path / "monitors.yaml"
    file.write_text(f"monitors:\n  a: &a {{url: 'http://b.example'}}\n{entries}  b: *a\ntimezone: Asia/Tokyo\n")
    whole = load(file).monitors
    assert load(file, only=["m7"]).monitors == {"m7": whole["m7"]}
    assert load(file, only=["b"]).monitors == load(file, only=["m*"]).monitors == whole


words = st.text("ab1 :#-'\"é{[", min_size=1, max_size=6)


@given(st.recursive(words, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3)))
def test_parsing_agrees_with_the_yaml_library(data):
    assert parse(yaml.safe_dump({"x": data})) == {"x": data}


@given(st.integers(0, len(CLEAN)), st.integers(0, 12), st.text(":-[]{}#&*!|'\" \n\t~$", max_size=3))
def test_any_typo_loads_or_names_a_line(at, cut, typed):
    try:
        load_text(CLEAN[:at] + typed + CLEAN[at + cut :], variables={})
    except ConfigError as error:
        assert error.problems
        assert all(problem.line >= 1 and problem.message.endswith((".", "?")) for problem in error.problems)


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("postgres://me:p%40ss-word@db.example:5433/watch", "postgresql://me:p%40ss-word@db.example:5433/watch"),
        ("postgresql+psycopg://db.example/watch?sslmode=require", "postgresql://db.example/watch?sslmode=require"),
        ("postgresql:///watch?host=/run/postgresql", "postgresql:///watch?host=/run/postgresql"),
        ("postgresql://me@[::1]:5432/watch", "postgresql://me@[::1]:5432/watch"),
    ],
)
def test_postgresql_urls(typed, url):
    config = load_text(f"database: '{typed}'")
    assert (config.settings.database, config.secrets.mask("p@ss-word") == "***") == (url, "%40" in typed)


@pytest.mark.parametrize("password", ["hush@hush", "hush/hush", "hush?hush", "hush#hush", "hush%hush", "hush hush"])
def test_a_password_that_the_driver_would_misread_is_refused_without_being_shown(password):
    with pytest.raises(UserError, match="PGPASSWORD") as raised:
        load_text(f"database: 'postgresql://me:{password}@db.example/watch'")
    assert "hush" not in str(raised.value)


def test_a_relative_ca_file_starts_at_the_files_folder(tmp_path):
    (file := tmp_path / "monitors.yaml").write_text("smtp: {host: mail.example, from: a@example.com, ca_file: ca.pem}")
    assert load(file).settings.smtp.ca_file == str(tmp_path / "ca.pem")
