import pytest

from browserwatch.notify.channels.webhook.settings import Webhook
from browserwatch.notify.channels.webhook.transport import MAX_VALUE, body_of
from browserwatch.notify.http_statuses import retry_after
from browserwatch.notify.message import SendError
from tests.notify.samples import FAILING, PRICE_DROP, change, message, send
from tests.programs import free_port
from tests.receivers import Answer, HookServer


def payload(what):
    return body_of(what, Webhook(url="https://hooks.example"))[0]


async def test_the_json_has_everything_a_program_needs():
    sent = message(PRICE_DROP, FAILING, labels={"team": "buying"})
    with HookServer(Answer(204, "")) as hook:
        await send({"webhook": {"url": hook.url}}, sent)
    [notice] = hook.received[0].json["notices"]
    drop, failing = notice["alerts"]
    assert (notice["id"], notice["time"]) == (sent.notices[0].id, "2027-01-15T08:00:00Z")
    assert (notice["monitor"], notice["labels"]) == ("espresso", {"team": "buying"})
    assert (drop["kind"], drop["value"], drop["old"], drop["new"]) == ("change", "price", 429, 389)
    assert failing["error"] == {"reason": "network", "message": "No route to the host."}


def test_a_value_is_whole_or_marked_as_omitted():
    sent = message(change("", "x" * MAX_VALUE), change("", "x" * (MAX_VALUE + 1)))
    whole, omitted = payload(sent)["notices"][0]["alerts"]
    assert (len(whole["new"]), whole["omitted"]) == (MAX_VALUE, False)
    assert (omitted["new"], omitted["omitted"]) == (None, True)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("120", 120), ("Fri, 15 Jan 2027 08:01:00 GMT", 60), ("Fri, 15 Jan 2027 07:00:00 GMT", 0), ("soon", 0)],
)
def test_retry_after(header, seconds):
    assert retry_after({"Retry-After": header, "Date": "Fri, 15 Jan 2027 08:00:00 GMT"}) == seconds


async def test_an_error_that_repeats_the_secret_is_masked():
    with HookServer() as hook, pytest.raises(SendError) as raised:
        hook.answer = lambda request: Answer(404, f"Cannot POST\n{request.path}")
        await send({"webhook": {"url": hook.url}})
    assert "404 Cannot POST /services/***." in str(raised.value)


async def test_credentials_in_the_address_are_sent_as_basic_auth():
    with HookServer() as hook:
        await send({"webhook": {"url": hook.url.replace("://", "://me:pass@")}})
    assert hook.received[0].headers["Authorization"] == "Basic bWU6cGFzcw=="


async def test_a_server_that_is_down_is_a_temporary_error():
    with pytest.raises(SendError, match="can't be reached") as raised:
        await send({"webhook": {"url": f"http://127.0.0.1:{free_port()}/"}})
    assert raised.value.kind == "temporary"


async def test_the_proxy_from_the_environment_is_used(monkeypatch):
    url = f"http://127.0.0.2:{free_port()}/hook"
    with HookServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "")
        await send({"webhook": {"url": url}})
    assert proxy.received[0].path == url


@pytest.mark.parametrize(("kind", "key"), [("webhook", "url"), ("slack", "webhook_url")])
async def test_the_address_is_sent_exactly_as_written(kind, key):
    signed = "/a%2Fb/%7Ec?sp=%2Ftriggers%2Fmanual&sig=a%2Bb%3d%3A"
    with HookServer() as hook:
        await send({kind: {key: hook.origin + signed}})
    assert hook.received[0].path == signed
