import re
from base64 import b64decode
from dataclasses import replace

import pytest
from apprise.plugins.custom_json import NotifyJSON

from browserwatch.notify.message import Message, SendError
from tests.notify.samples import FAILING, HOSTILE, change, message, notice, send
from tests.receivers import Answer, HookServer


def receiver(server):
    return {"apprise": server.url.replace("http://", "json://")}


async def test_it_sends_the_news_and_its_kind():
    with HookServer() as server:
        await send(receiver(server), message(FAILING))
    body = server.received[0].json
    assert body["title"].startswith("Espresso: can't be read")
    assert "https://shop.example/espresso" in body["message"]
    assert body["type"] == "failure"


async def test_page_text_never_mentions_or_links():
    with HookServer() as server:
        await send(receiver(server), message(change("", " ".join(HOSTILE))))
    body = server.received[0].json
    assert "everyone" in body["message"]
    assert not re.search(r"<!channel|<@U|@everyone|evil\.example|\]\(", body["title"] + body["message"])


@pytest.mark.parametrize("in_bytes", [False, True])
async def test_a_service_with_little_room_and_no_title_gets_what_fits(in_bytes, monkeypatch):
    for limit, figure in {"title_maxlen": 0, "body_maxlen": 160, "maxlen_in_bytes": in_bytes}.items():
        monkeypatch.setattr(NotifyJSON, limit, figure)
    with HookServer() as server:
        await send(receiver(server), message(change("", "語" * 100 + "\n" + "語" * 100)))
    text = server.received[0].json["message"]
    assert 155 < len(text.encode() if in_bytes else text) <= 160
    assert text.startswith("Espresso") and text.endswith("(cut here)")


async def test_two_urls_in_one_receiver_are_refused():
    with HookServer() as server, pytest.raises(SendError, match="a receiver of its own"):
        await send({"apprise": "{apprise}/1, {apprise}/2".format(**receiver(server))})
    assert not server.received


@pytest.mark.parametrize(("status", "kind"), [(503, "temporary"), (403, "permanent")])
async def test_errors_are_told_apart_and_hold_no_secret(status, kind, caplog):
    with HookServer(Answer(status)) as server, pytest.raises(SendError, match=str(status)) as raised:
        await send(receiver(server))
    assert raised.value.kind == kind
    assert server.token not in str(raised.value) + caplog.text


async def test_an_unknown_service_is_a_permanent_error():
    with pytest.raises(SendError, match="doesn't accept") as raised:
        await send({"apprise": "nosuchservice://127.0.0.1"})
    assert raised.value.kind == "permanent"


async def test_a_service_that_takes_pictures_gets_the_screenshot():
    plain = message()
    with HookServer() as server:
        await send(receiver(server), replace(plain, pictures={plain.notices[0].id: b"a jpeg"}))
    [attached] = server.received[0].json["attachments"]
    assert (b64decode(attached["base64"]), attached["mimetype"]) == (b"a jpeg", "image/jpeg")


async def test_the_news_goes_alone_if_the_picture_is_refused():
    plain = message()
    with HookServer(Answer(400, "attachments are not allowed")) as server:
        receipt = await send(receiver(server), replace(plain, pictures={plain.notices[0].id: b"a jpeg"}))
    assert "429 → 389" in server.received[1].json["message"]
    assert not server.received[1].json["attachments"]
    assert "screenshot was left out" in receipt.warning


@pytest.mark.parametrize(("room", "links"), [(2000, 5), (300, 0)])
async def test_monitors_in_a_list_keep_their_links_if_there_is_room(room, links, monkeypatch):
    monkeypatch.setattr(NotifyJSON, "body_maxlen", room)
    with HookServer() as server:
        await send(receiver(server), Message(tuple(notice(monitor=f"m{number}") for number in range(5))))
    text = server.received[0].json["message"]
    assert (text.count("429 → 389"), text.count("https://shop.example/espresso")) == (5, links)
