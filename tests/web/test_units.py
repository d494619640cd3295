"""Units in a monitor's history on the web."""

from tests.site import text
from tests.web.harness import ok


def test_each_reading_is_shown_in_the_unit_that_it_had(app):
    admin = app.user("admin")
    path = app.watch(admin, engine="http", values={"size": {"type": "number"}})
    for size in ("900 MB", "1.5 GB"):
        app.site["/"] = text(size)
        app.check(admin, path)
    ok(admin.patch(path, json={"settings": {"values": {"size": {"type": "number", "unit": "GB"}}}}))
    app.check(admin, path)
    edited, changed, first = (one["id"] for one in ok(admin.get(f"{path}/snapshots"))["items"])
    browser = app.signed_in("admin")
    timeline = browser.get(path).text
    assert "size 900 MB → 1500 MB" in timeline and "1500 GB" not in timeline
    assert "size 900 MB → 1500 MB" in browser.get(f"{path}/diff?to={changed}").text
    assert ">900 MB</pre>" in browser.get(f"{path}/snapshots/{first}").text
    assert ">1.5 GB</pre>" in browser.get(f"{path}/snapshots/{edited}").text
