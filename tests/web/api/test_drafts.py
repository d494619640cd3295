"""Tests what the picker is sent."""

import re
from base64 import b64decode

from tests.engines.browser.test_redaction import SECRET, STYLE, coloured
from tests.web.harness import ok


def test_a_users_own_secret_is_in_neither_the_picture_nor_the_nodes_and_a_guess_is_not_confirmed(app, monkeypatch):
    monkeypatch.setenv("METRICS_TOKEN", "guessed-1234")
    app.configure(server={"allow_hosts": ["127.0.0.1"], "metrics_token": "${METRICS_TOKEN}"})
    app.site["/"] = (
        f"{STYLE}<p><i>guessed-1234</i></p><p>{SECRET}</p><div><b>tok/Ab12</b><b>-cd34</b><b>-ef56</b></div>"
        f"<p><i>{'word ' * 38}</i>{SECRET}</p><p><i>{'word ' * 1100}</i></p>"
    )
    first, settings = app.user("first"), {"url": app.site.url, "headers": {"X-Api-Key": SECRET}}
    answer = ok(first.post("/drafts/picture", json={"settings": settings}))
    picture = b64decode(answer.pop("jpeg"))
    assert coloured(picture, 1) and not coloured(picture, 0)
    assert re.findall(".{0,80}(?:Ab12|cd34|ef56).{0,20}", str(answer)) == []
    assert "guessed-1234" in [node["text"] for node in answer["nodes"]]
    assert app.check(first, app.watch(first, **settings))["values"]["text"].startswith("guessed-1234\n***\n***\n")
