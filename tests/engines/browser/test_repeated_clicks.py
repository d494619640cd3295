"""`click` with `repeat: true`."""

import pytest
from pydantic import ValidationError

from browserwatch.model import limits
from browserwatch.model.steps import Step
from tests.site import Page, text

COUNT, STEPS = {"select": "li", "type": "count"}, [{"click": "#more", "repeat": True}]


def load_more(after_each, extra=""):
    return f"""<ul id=l><li>0</ul><button id=more>More</button>{extra}<script>let n = 0;
      const add = () => l.insertAdjacentHTML('beforeend', `<li>${{++n}}`);
      more.onclick = () => fetch('/api').then(r => {{ if (r.ok) {{ {after_each} }} }})</script>"""


@pytest.mark.parametrize(
    "after_each",
    [
        "add(); if (n == 3) more.remove()",
        "add(); more.disabled = n == 3",
        "if (n < 3) add()",
        "if (n < 3) setTimeout(add, n == 2 ? 2500 : 0)",
        "add(); more.disabled = true; setTimeout(() => more.disabled = n == 3, n == 2 ? 2000 : 0)",
    ],
)
def test_it_clicks_until_there_is_no_more(watcher, after_each):
    watcher.site["/api"] = text("ok")
    assert watcher.value(load_more(after_each), COUNT, steps=STEPS) == 4


def test_a_ticking_clock_is_nothing_new(watcher):
    watcher.site["/api"] = text("ok")
    clock = "<p id=c></p><script>setInterval(() => c.textContent = Date.now(), 2000); c.textContent = 1</script>"
    assert watcher.value(load_more("if (n < 1) add()", clock), COUNT, steps=STEPS, timeout=40) == 2


def test_a_failed_request_is_not_the_end(watcher):
    watcher.site["/api"] = [text("ok"), Page(status=503)]
    failure = watcher.value(load_more("add()"), COUNT, steps=STEPS)
    assert failure.reason == "http_status" and "/api answered 503" in failure.message


def test_it_is_bounded(watcher, monkeypatch):
    monkeypatch.setattr(limits, "REPEATED_CLICKS", 3)
    watcher.site["/api"] = text("ok")
    assert watcher.value(load_more("add()"), COUNT, steps=STEPS).reason == "too_large"
    assert watcher.site.hits("/api") == 3


def test_the_target_must_be_there_at_first_unless_it_is_optional(watcher):
    assert watcher.value("<li>0", COUNT, steps=STEPS).reason == "step"
    assert watcher.value("<li>0", COUNT, steps=[STEPS[0] | {"optional": True}]) == 1


def test_only_a_click_can_be_repeated():
    with pytest.raises(ValidationError, match="Only a `click`"):
        Step(press="Enter", repeat=True)
