import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from slack_sdk.models.blocks import Block

from browserwatch.notify.channels.slack import blocks
from browserwatch.notify.message import Message, SendError
from tests.notify.samples import change, message, notice, page_text, send
from tests.receivers import Answer, HookServer

LINK = "<https://shop.example/espresso|Espresso>"
POSTED = Answer(body={"ok": True, "channel": "C42", "ts": "1.5"})


def payload(what):
    return blocks.payload(blocks.layout_of(what))


def texts(body):
    return [one for block in body["blocks"] for one in block.get("elements", [block.get("text")]) if one]


def assert_valid(body):
    assert 0 < len(body["blocks"]) <= 50
    assert all(0 < len(one["text"]) <= 3000 for one in texts(body))
    assert len(json.dumps(body["blocks"], ensure_ascii=False)) <= 12_000
    for block in Block.parse_all(body["blocks"]):
        block.validate_json()


def bot(server):
    return {"slack": {"token": "xoxb-123456", "channel": "#prices", "api_url": f"{server.origin}/api/"}}


def with_picture():
    plain = message()
    return replace(plain, pictures={plain.notices[0].id: b"a jpeg"})


async def test_a_webhook_gets_the_linked_title_and_the_news():
    with HookServer() as slack:
        receipt = await send({"slack": {"webhook_url": slack.url}})
    body = slack.received[0].json
    assert receipt.response == "200 ok"
    assert body["text"] == "Espresso: price 429 → 389 (−9.3%)\n<https://shop.example/espresso|Open the page>"
    assert [one["text"] for one in texts(body)] == [f"*{LINK}*  ·  15 Jan 2027, 08:00 UTC", "price 429 → 389 (−9.3%)"]


@pytest.mark.parametrize("line", ["word " * 20, "&" * 100, "😀" * 100, "<>" * 25_000])
def test_a_50_kb_change_is_one_valid_message_that_says_it_was_cut(line):
    body = payload(message(change("old", "\n".join([line] * (50_000 // len(line))))))
    assert_valid(body)
    assert "cut" in texts(body)[-1]["text"].lower()


@settings(derandomize=True, deadline=None, max_examples=40)
@given(page_text, page_text, st.sampled_from([1, 3, 80]))
def test_page_text_never_mentions_or_links(old, new, count):
    body = payload(Message(tuple(notice(change(old, new), monitor=f"m{n}") for n in range(count))))
    assert_valid(body)
    assert all(one["type"] == "plain_text" or one["verbatim"] for one in texts(body))
    assert not re.search(
        r"[<>]|://|@\w|evil\.example", re.sub(r"<https://shop.example/espresso\|[\w ]+>", "", body["text"])
    )
    for text in (one["text"] for one in texts(body)):
        assert not re.search(r"[<>]|://|@\w|evil\.example", text.replace(LINK, ""))
        assert "```" not in text.removeprefix("```\n").removesuffix("\n```")


def test_a_title_or_address_cannot_break_out_of_its_link():
    body = payload(message(title="A>\n<!channel>", url="https://shop.example/a|b>c?d=1&e"))
    assert texts(body)[0]["text"].startswith(
        "*<https://shop.example/a%7Cb%3Ec?d=1&amp;e|A&gt; &lt;\u200b!channel&gt;>*"
    )


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (Answer(500, "rollup_error"), "temporary"),
        (Answer(404, "no_service"), "permanent"),
        (Answer(400, "invalid_token"), "permanent"),
        (Answer(400, "invalid_blocks"), "rejected"),
        (Answer(302, "", {"Location": "/elsewhere"}), "permanent"),
        (Answer(200, "<html>Sign in</html>"), "permanent"),
    ],
)
async def test_webhook_errors_are_told_apart_and_not_retried_here(answer, kind):
    with HookServer(answer) as slack, pytest.raises(SendError) as raised:
        await send({"slack": {"webhook_url": slack.url}})
    assert (raised.value.kind, len(slack.received)) == (kind, 1)


async def test_a_bot_posts_the_screenshot_under_its_message():
    with HookServer(POSTED) as slack:
        slack.script += [
            Answer(body={"ok": True, "file_id": "F1", "upload_url": f"{slack.origin}/upload"}),
            Answer(),
            Answer(body={"ok": True, "files": [{"id": "F1"}]}),
        ]
        receipt = await send(bot(slack), with_picture())
    post, _, upload, complete = slack.received
    assert receipt.warning is None
    assert (post.path, post.json["channel"]) == ("/api/chat.postMessage", "#prices")
    assert post.headers["Authorization"] == "Bearer xoxb-123456"
    assert upload.body == b"a jpeg"
    assert "channel_id=C42" in complete.path
    assert "thread_ts=1.5" in complete.path


async def test_a_refused_screenshot_does_not_fail_the_alert():
    with HookServer(POSTED, Answer(body={"ok": False, "error": "missing_scope"})) as slack:
        receipt = await send(bot(slack), with_picture())
    assert receipt.error is None
    assert "files:write" in receipt.warning


@pytest.mark.parametrize(
    ("code", "kind"),
    [("token_revoked", "permanent"), ("internal_error", "temporary"), ("msg_blocks_too_long", "rejected")],
)
async def test_api_errors_are_told_apart(code, kind):
    with HookServer(Answer(body={"ok": False, "error": code})) as slack, pytest.raises(SendError, match=code) as raised:
        await send(bot(slack))
    assert raised.value.kind == kind


async def test_a_bot_uses_its_api_url_and_a_signed_upload_address_as_written():
    with HookServer() as slack:
        upload = {"upload_url": f"{slack.origin}/upload?sig=a%2Fb", "file_id": "F1", "files": [{"id": "F1"}]}
        slack.answer = lambda request: Answer(body={"ok": True, "channel": "C1", "ts": "1.2", **upload})
        settings = {"token": "xoxb-1", "channel": "C1", "api_url": f"{slack.origin}/%7Eteam/"}
        await send({"slack": settings}, with_picture())
    assert {"/%7Eteam/chat.postMessage", "/upload?sig=a%2Fb"} <= {request.path for request in slack.received}
