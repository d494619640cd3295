"""Values that are read from the answers to a page's own requests."""

import json

from tests.site import Page

LEFT = {"request": "*/api", "json": "$.left", "type": "number"}


def answer(**members):
    return Page(json.dumps(members), "application/json")


async def echo(request):
    return answer(**request.query)


def test_the_answer_is_read_beside_the_page_and_asked_for_once(watcher, site):
    site["/api"] = answer(left=17, rows=[{"id": "a", "n": 1}])
    rows = {"request": "/api", "json": "$.rows", "key": "id", "fields": {"n": {"type": "number"}}}
    page = "<p>In stock</p><script>fetch('api?t=' + Date.now(), {method: 'POST'}).then(r => r.json())</script>"
    reading = watcher.read(page, values={"left": LEFT, "rows": rows, "stock": "p"})
    assert reading.values == {"left": 17, "rows": {"a": {"n": 1}}, "stock": "In stock"}
    assert site.hits("/api") == 1


def test_of_several_answers_those_with_the_path_count(watcher, site):
    site["/api"] = echo
    page = "<p>Shop</p><script>for (const query of {}) fetch('api?' + query).then(r => r.json())</script>"
    assert watcher.value(page.format(["user=a", "left=3"]), LEFT) == 3
    assert watcher.value(page.format(["left=4", "left=3"]), LEFT).reason == "ambiguous"


def test_what_a_step_asks_for_replaces_what_came_before(watcher, site):
    site["/api"] = echo
    page = "<button onclick=ask(2)>L</button>"
    page += "<script>(ask = n => fetch(`api?left=${n}`).then(r => r.json()))(1)</script>"
    assert watcher.value(page, LEFT, steps=[{"click": "button"}]) == 2


def test_a_failed_request_is_no_absent_value(watcher, site):
    site["/api"] = Page("{}", "application/json", status=503)
    assert watcher.value("<p>Shop</p><script>fetch('api')</script>", {**LEFT, "optional": True}).reason == "http_status"


def test_no_match_names_the_requests_that_were_made(watcher, site):
    site["/stock"] = answer(left=1)
    failure = watcher.value("<p>Shop</p><script>fetch('stock?a=b').then(r => r.json())</script>", LEFT)
    assert failure.reason == "not_found" and f"{site.url}/stock." in failure.message
    assert watcher.value(None, {**LEFT, "optional": True}) is None
