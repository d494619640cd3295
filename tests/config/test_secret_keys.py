"""A key that declares a secret is hidden by every part of the program that shows settings."""

import json

import pytest

from browserwatch.config import credentials
from browserwatch.config.load import load_text
from browserwatch.config.variables import Variables
from browserwatch.model.keys import keys_of
from browserwatch.model.monitor import Monitor
from browserwatch.model.secrets import Secrets

SECRET = "swordfish-1234"
EXAMPLES = {
    "url": f"https://me:{SECRET}@a.example/",
    "for_each": {"sitemap": f"https://a.example/sitemap.xml?token={SECRET}"},
    "link": f"https://a.example/?token={SECRET}",
    "steps": [{"fill": {"select": "#password", "text": SECRET}}],
    "headers": {"Authorization": f"Bearer {SECRET}"},
    "body": {"user": {"password": SECRET}},
    "form": {"password": SECRET},
    "cookies": {"visitor": SECRET},
    "basic_auth": {"username": "me", "password": SECRET},
    "proxy": f"http://me:{SECRET}@proxy.example:3128",
}


@pytest.mark.parametrize("key", [name for name, key in keys_of(Monitor).items() if key.secret])
def test_a_monitors_secret_is_hidden_in_messages_on_the_web_and_in_exports(key):
    entry = {"url": "{{ url }}" if key == "for_each" else "https://a.example/", key: EXAMPLES[key]}
    config = load_text(json.dumps({"monitors": {"a": entry}}))
    assert config.secrets.mask(f"It said {SECRET}.") == "It said ***."
    assert SECRET not in str(credentials.masked(entry, Secrets()))
    assert SECRET not in str(Variables({}).hide("monitors", "a", entry))


@pytest.mark.parametrize(
    ("section", "entry"),
    [
        ("server", {"metrics_token": SECRET}),
        ("database", f"postgresql://me:{SECRET}@db.example/watch"),
        ("browser", {"endpoint": f"ws://me:{SECRET}@chromium.example"}),
        ("smtp", {"host": "a.example", "from": "a@a.example", "username": "me", "password": SECRET}),
    ],
)
def test_a_sections_secret_is_hidden_in_messages_and_in_exports(section, entry):
    assert load_text(json.dumps({section: entry})).secrets.mask(SECRET) == "***"
    assert SECRET not in str(Variables({}).hide(section, "", entry))
