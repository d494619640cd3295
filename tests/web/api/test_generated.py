"""Generated requests. No generated address is ever resolved or contacted: there is no reader and no sender here."""

import json

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.value_spec import ValueSpec
from browserwatch.notify import sending
from browserwatch.notify.message import Receipt
from tests.web.harness import PRICE, App, ok

CHECKS = [not_a_server_error, response_schema_conformance, status_code_conformance]
HYPOTHESIS_SETTINGS = {"suppress_health_check": list(HealthCheck), "phases": [Phase.generate]}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8)
    | st.sampled_from(["1h", "p", "number", "change", "http://127.0.0.1/", "0 8 * * *", "<p>", "***", "\ud800", 1e-9]),
    lambda inner: st.lists(inner, max_size=2)
    | st.dictionaries(st.sampled_from(["url", "to", "regex", "below", "fill", "click", "token"]), inner, max_size=2),
    max_leaves=4,
)  # fmt: skip


class NoReader:
    pages_at_once, browser_restarts = 4, 0

    async def read(self, *_):
        return Failure("browser", "There is no browser in this test.")

    inspect = read


@pytest.fixture
def app(wait, tmp_path, site, monkeypatch):
    async def keep(*_):
        return Receipt("Kept.")

    monkeypatch.setattr(sending, "send", keep)
    started = App(wait, NoReader(), tmp_path, site).start()
    started.configure(smtp={"host": "127.0.0.1", "from": "watch@example.com"})
    yield started
    started.stop()


@pytest.fixture
def admin(app):
    client = app.user("admin")
    path = app.watch(client, "own", values=PRICE, exclude=[".clock"])
    for price in (1, 2):
        app.post(client, path, price=price)
    ok(client.post("/receivers", json={"name": "own", "settings": {"webhook": {"url": app.site.url}}}))
    return client


@pytest.mark.parametrize("mode", list(GenerationMode), ids=lambda mode: mode.value)
def test_schemathesis_finds_no_server_error(app, admin, mode):
    schema = schemathesis.openapi.from_dict(ok(admin.get("/openapi.json")))
    operations = sorted((one.ok() for one in schema.get_all_operations()), key=lambda one: one.method == "delete")
    statuses = set()
    with requests.Session() as session:
        session.trust_env = False

        def exercise(operation):
            @settings(max_examples=10, **HYPOTHESIS_SETTINGS)
            @given(operation.as_strategy(generation_mode=mode), st.booleans())
            def ask(case, at_random):
                # Random names would only ever find nothing.
                if "{owner}" in operation.path and not at_random:
                    case.path_parameters.update(owner="admin", name="own")
                if "{token_id}" in operation.path and str(case.path_parameters["token_id"]) == "1":
                    case.path_parameters["token_id"] = 2  # the first is the one in use
                app.clock.now += 60
                headers = {"Authorization": f"Bearer {admin.token}"}
                answer = case.call_and_validate(app.url, session, headers, checks=CHECKS, allow_redirects=False)
                statuses.add(answer.status_code)

            ask()

        for operation in operations:
            if mode is GenerationMode.POSITIVE or operation.body or operation.query:
                exercise(operation)
    assert statuses >= ({200, 201, 204, 404, 422} if mode is GenerationMode.POSITIVE else {404, 422})
    ok(admin.get("/me"))  # the token still works, so the requests got past authentication


def test_any_json_under_a_real_key_is_taken_or_refused_cleanly(app, admin):
    """To OpenAPI, settings are any object, so schemathesis seldom gets past their first key."""
    value_keys = [field.alias or name for name, field in ValueSpec.model_fields.items()]
    of_monitors = st.dictionaries(st.sampled_from(list(Monitor.model_fields)), JSON, min_size=1, max_size=1)
    of_values = st.dictionaries(st.sampled_from(value_keys), JSON, max_size=2).map(lambda spec: {"values": {"v": spec}})
    of_receivers = st.dictionaries(
        st.sampled_from(["slack", "email", "webhook", "apprise", "digest"]), JSON, max_size=2
    )
    pages = app.visitor(headers=admin.headers)

    def send(method, path, body):
        answer = admin.request(method, path, content=json.dumps(body), headers={"Content-Type": "application/json"})
        assert answer.status_code < 500, body
        return answer

    @settings(max_examples=120, **HYPOTHESIS_SETTINGS)
    @given(of_monitors | of_values, of_receivers, JSON)
    def ask(monitor, receiver, posted):
        send("PUT", "/receivers/admin/own", {"settings": receiver})
        send("POST", "/monitors/admin/own/snapshots", {"values": {"price": posted}})
        made = send("POST", "/monitors", {"settings": {"url": app.site.url, **monitor}})
        if made.is_success:
            path, shown = f"/monitors/admin/{made.json()['name']}", made.json()["settings"]
            as_yaml = ok(admin.post("/drafts/yaml", json={"settings": shown}))
            assert ok(admin.put(path, json=ok(admin.post("/drafts/settings", json=as_yaml))))["settings"] == shown
            ok(pages.get(path))

    ask()
