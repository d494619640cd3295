import pytest

from browserwatch.config.load import load_text
from browserwatch.scheduling import fitness
from browserwatch.scheduling.fitness import settings_digest

FILE = "monitors:\n  a: {url: 'http://a.example/', headers: {X-Key: '${KEY}'}}\n"


def digest(text=FILE, key="first-key"):
    return settings_digest(load_text(text, variables={"KEY": key}))


@pytest.mark.parametrize("more", ["  b: {url: 'http://b.example/'}", "server: {allow_hosts: intranet}"])
def test_the_digest_follows_the_file(more):
    assert digest(FILE + more) != digest()


def test_the_digest_follows_variables_and_the_version(monkeypatch):
    before = digest()
    assert digest(key="other-key") != before
    monkeypatch.setattr(fitness, "__version__", "99")
    assert digest() != before


def test_machines_may_differ_in_their_browser_and_in_comments():
    assert digest(f"# worker 2\n{FILE}browser: {{concurrency: 3}}") == digest()
