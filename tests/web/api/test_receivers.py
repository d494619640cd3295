"""Users' receivers: whose alerts they get, their limits, and their queues."""

import pytest

from browserwatch.config.load import load
from browserwatch.notify import outbox
from browserwatch.notify.deliverer import Deliverer
from tests.receivers import Answer, HookServer, MailServer
from tests.web.harness import ok, refused

ALLOWED = {"allow_hosts": ["127.0.0.1"]}


@pytest.fixture
def hook():
    with HookServer() as server:
        yield server


def add(client, name="own", **settings):
    return client.post("/receivers", json={"name": name, "settings": settings})


def change(app, client, path):
    for text in ("before", "after"):
        app.post(client, path, text=text)


def test_alerts_go_only_to_the_receivers_of_the_monitors_owner(app, hook):
    app.configure(
        {"page": {"url": app.site.url}}, receivers={"own": {"webhook": {"url": hook.origin + "/file"}}}, server=ALLOWED
    )
    for name in ("admin", "first"):
        client = app.user(name)
        ok(add(client, webhook={"url": f"{hook.origin}/{name}"}))
        change(app, client, app.watch(client, **({"notify": ["own"]} if name == "first" else {})))
        if name == "admin":
            change(app, client, "/monitors/file/page")
    app.deliver()
    notified = {request.path: [notice["monitor"] for notice in request.json["notices"]] for request in hook.received}
    assert notified == {"/file": ["page"], "/admin": ["admin/page"], "/first": ["first/page"]}
    assert ok(client.get("/receivers/first/own"))["status"]["sent"] == 1
    assert "Take it off" in refused(client.delete("/receivers/first/own"), 409)


def test_check_beside_run_leaves_users_queues_alone(app, hook):
    same = {"webhook": {"url": hook.url}}
    app.configure(receivers={"team": same}, server=ALLOWED)
    first = app.user("first")
    ok(add(first, **same))
    change(app, first, app.watch(first))
    app.wait(app.database.write(outbox.reconcile, {"first/own": "digest"}, app.clock()))
    for _ in range(2):
        app.wait(app.database.write(outbox.reconcile, {"team": "digest"}, app.clock()))
        app.wait(Deliverer(app.database, load(app.file).targets(), app.clock).flush())
        app.clock.now += outbox.KEEP_ORPHANED_SECONDS + 1
    assert hook.received == [] and ok(first.get("/receivers/first/own"))["status"]["pending"] == 1


def test_a_new_receiver_of_the_same_name_gets_nothing_that_waited_for_a_deleted_receiver(app, hook):
    app.configure(server=ALLOWED)
    admin, first = app.user("admin"), app.user("first")
    ok(add(first, webhook={"url": hook.url}))
    change(app, first, app.watch(first))
    ok(admin.delete("/users/first"))
    assert ok(add(app.user("first"), webhook={"url": hook.url}))["status"]["pending"] == 0
    app.deliver()
    assert hook.received == []


def test_a_failed_delivery_is_shown_without_the_secret(app, hook):
    admin = app.user("admin")
    hook.script.append(Answer(404, f"no hook {hook.token}"))
    ok(add(admin, slack={"webhook_url": hook.url}))
    change(app, admin, app.watch(admin))
    app.deliver()
    shown = app.signed_in("admin").get("/receivers").text
    assert "Needs attention" in shown and "no hook" in shown
    assert hook.token not in shown + admin.get("/receivers").text


def test_recipients_and_test_messages_are_limited(app):
    first = app.user("first")
    assert "No mail server" in refused(add(first, email={"to": "a@example.com"}), 409)
    with MailServer() as mail:
        app.configure(smtp=mail.settings, server={"limits": {"recipients": 2}})
        ok(add(first, email={"to": ["a@example.com", "b@example.com"]}))
        assert "2 recipients" in refused(add(first, "more", email={"to": "c@example.com"}), 403)
        assert "administrators only" in refused(add(first, "more", apprise="json://127.0.0.1/"), 403)
        assert all(ok(first.post("/receivers/first/own/test"))["sent"] for _ in range(5))
        refused(first.post("/receivers/first/own/test"), 429)
        assert len(mail.received) == 5
    app.configure()
    app.clock.now += 60
    assert "No mail server" in ok(first.post("/receivers/first/own/test"))["answer"]


def test_a_kept_token_stays_with_its_server(app, hook):
    admin, path = app.user("admin"), "/receivers/admin/own"
    bot = {"token": "xoxb-first-secret", "channel": "C1", "api_url": f"{hook.origin}/api/"}
    shown = ok(add(admin, slack=bot))["settings"]["slack"]
    with HookServer() as other:
        moved = shown | {"api_url": f"{other.origin}/api/"}
        for edit in (moved, {"token": "***", "channel": "C1"}):
            assert "Type the secret again" in refused(admin.put(path, json={"settings": {"slack": edit}}), 422)
        ok(admin.put(path, json={"settings": {"slack": shown | {"channel": "C2", "api_url": f"{hook.origin}/v2/"}}}))
        ok(admin.post(f"{path}/test"))
        assert (hook.received[0].headers["Authorization"], other.received) == ("Bearer xoxb-first-secret", [])
        ok(admin.put(path, json={"settings": {"slack": moved | {"token": bot["token"]}}}))


def test_a_kept_path_stays_with_its_server(app, hook):
    admin = app.user("admin")
    shown = ok(add(admin, webhook={"url": hook.url}))["settings"]["webhook"]["url"]
    moved = {"webhook": {"url": shown.replace("127.0.0.1", "127.0.0.2")}}
    assert "Type the secret again" in refused(admin.put("/receivers/admin/own", json={"settings": moved}), 422)


def test_what_waits_is_seen_retried_and_dropped_by_its_owner_and_administrators(app, hook):
    app.configure(server=ALLOWED)
    admin, first, second = app.user("admin"), app.user("first"), app.user("second")
    hook.answer = lambda request: Answer(400, f"no {hook.token}")
    for client in (first, second):
        ok(add(client, webhook={"url": hook.url}))
    monitor, path = app.watch(first), "/receivers/first/own/outbox"
    for text in ("before", "<b>one", "two", "three"):
        app.post(first, monitor, text=text)
    app.deliver()
    one, two, three = ok(first.get(path))["items"]
    assert (one["set_aside"], one["attempts"], one["last_error"]) == (True, 1, "The server answered 400 no ***.")
    shown = app.signed_in("first").get(path).text
    assert "&lt;b&gt;one" in shown and "Set aside" in shown and hook.token not in shown
    assert 'aria-current="page">Receivers' in shown
    for theirs in (path, "/receivers/second/own/outbox"):
        refused(second.delete(f"{theirs}/{one['id']}"), 404)
        refused(second.post(f"{theirs}/{one['id']}/retry"), 404)

    hook.answer = lambda request: Answer()
    ok(first.post(f"{path}/{two['id']}/retry"))
    app.deliver()
    ok(first.delete(f"{path}/{one['id']}"))
    assert [left["id"] for left in ok(first.get(path))["items"]] == [three["id"]]
    assert [notice["id"] for notice in hook.received[-1].json["notices"]] == [two["id"]]
    ok(admin.delete(path))
    status = ok(first.get("/receivers/first/own"))["status"]
    assert (status["pending"], status["sent"], status["last_error"]) == (0, 1, None)


def test_a_checks_alert_is_worded_by_the_template_and_links_to_pages_that_exist(app, hook):
    app.configure(server=ALLOWED | {"public_url": "http://testserver"})
    first = app.user("first")
    ok(add(first, webhook={"url": hook.url}))
    keys = {"values": {"text": "p", "other": "h1"}, "link": "https://shop.example/buy"}
    path = app.watch(first, message="{{ old.text }} to {{ new.text }}, {{ new.other }}", **keys)
    for text in ("before", "after"):
        app.post(first, path, text=text, other="same")
    app.deliver()
    [notice] = hook.received[0].json["notices"]
    assert (notice["message"], notice["link"]) == ("before to after, same", "https://shop.example/buy")
    browser = app.signed_in("first")
    assert "“before” → “after”" in browser.get(notice["diff_url"].removeprefix("http://testserver")).text
    assert "Old text to New text, New text" in browser.get(path).text


def test_a_value_that_alerts_on_most_checks_is_held_for_a_summary(app, hook):
    app.configure(server=ALLOWED)
    first = app.user("first")
    ok(add(first, slack={"webhook_url": hook.url}))
    path = app.watch(first)
    for check in range(12):
        app.post(first, path, text=f"word{'abcdefghijkl'[check]}")
        app.deliver()
    assert len(hook.received) == 5
    assert "5 of the last 10 checks" in hook.received[-1].json["text"]


def test_a_message_is_previewed_before_it_is_saved(app):
    first = app.user("first")
    assert "Now 389" in ok(first.post("/receivers/preview", json={"message": "Now {{ new.price }}"}))["text"]
    assert "Did you mean" in refused(first.post("/receivers/preview", json={"message": "{{ titel }}"}), 422)
