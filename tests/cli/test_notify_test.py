import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.receivers import Answer, HookServer, MailServer


def notify_test(tmp_path, settings, *arguments):
    (tmp_path / "monitors.yaml").write_text(json.dumps({"monitors": {}} | settings))
    command = [Path(sys.executable).with_name("browserwatch"), "notify-test", *arguments]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)


def test_every_receiver_gets_a_sample_and_its_answer_is_shown(tmp_path):
    with HookServer() as slack, MailServer() as mail:
        receivers = {
            "team": {"slack": {"webhook_url": slack.url}},
            "buyers": {"email": {"to": "a@example.com"}, "digest": "1d"},
        }
        result = notify_test(tmp_path, {"receivers": receivers, "smtp": mail.settings})
    assert result.returncode == 0, result.stderr
    assert sorted(result.stdout.splitlines()) == [
        "buyers (email): sent. Answer: 250 Queued",
        "team (slack): sent. Answer: 200 ok",
    ]
    assert "(test): price 429 → 389" in slack.received[0].json["text"]
    assert b"image/jpeg" in mail.received[0].raw
    assert not (tmp_path / ".browserwatch").exists()


def test_a_refusal_is_shown_without_the_secret(tmp_path):
    with HookServer() as hook, HookServer() as other:
        hook.answer = lambda request: Answer(404, request.path)
        receivers = {"team": {"webhook": {"url": hook.url}}, "other": {"webhook": {"url": other.url}}}
        result = notify_test(tmp_path, {"receivers": receivers}, "team")
    assert (result.returncode, other.received) == (1, [])
    assert "failed. The server answered 404" in result.stdout
    assert hook.token not in result.stdout + result.stderr


def test_an_unknown_receiver_gets_a_suggestion(tmp_path):
    result = notify_test(tmp_path, {"receivers": {"team": {"webhook": {"url": "http://127.0.0.1/"}}}}, "taem")
    assert result.returncode == 2
    assert "Did you mean `team`?" in result.stderr


def test_a_monitors_message_is_previewed_with_its_own_values(tmp_path):
    values = {
        "products": {"rows": ".item", "key": "a", "link": "a", "fields": {"cost": {"select": "b", "type": "number"}}}
    }
    template = "{% for row in rows %}{{ row.key }} costs {{ row.fields.cost }}{% endfor %}"
    monitors = {"shop": {"url": "https://shop.example", "values": values, "message": template}}
    with HookServer() as slack:
        receivers = {"team": {"slack": {"webhook_url": slack.url}}}
        result = notify_test(tmp_path, {"receivers": receivers, "monitors": monitors}, "shop")
    assert result.returncode == 0, result.stderr
    assert "Sample row costs 389" in result.stdout
    assert slack.received[0].json["text"].startswith("shop (test): Sample row costs 389")


@pytest.mark.parametrize(("name", "sku"), [("shop", "K1"), ("shop:M2", "M2")])
def test_a_for_each_is_previewed_by_one_of_its_pages(tmp_path, name, sku):
    addresses = {"url": "https://shop.example/api/{{ sku }}", "link": "https://shop.example/p/{{ sku }}"}
    monitors = {"shop": addresses | {"for_each": {"sku": ["K1", "M2"]}, "message": "Buy at {{ link }}"}}
    result = notify_test(tmp_path, {"monitors": monitors}, name)
    assert f"Buy at https://shop.example/p/{sku}" in result.stdout, result.stderr
