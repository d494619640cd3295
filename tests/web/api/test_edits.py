"""What an edit to a monitor must keep: its secrets at their origin, and its values' pasts."""

from tests.site import text
from tests.web.harness import ok, refused

TOKEN = "Bearer swordfish-1234"


def test_a_kept_secret_reaches_no_other_origin_by_any_route(app, site):
    site["/"], admin = text("Open"), app.user("admin")
    path = app.watch(admin, engine="http", headers={"Authorization": TOKEN})
    shown = ok(admin.get(path))["settings"]
    moved, base = shown | {"url": site.other_url + "/"}, {"owner": "admin", "name": "page"}
    for answer in (
        admin.put(path, json={"settings": moved}),
        admin.patch(path, json={"settings": {"url": moved["url"]}}),
        admin.patch(path, json={"settings": {"proxy": site.other_url}}),
        *(
            admin.post(f"/drafts/{kind}", json={"settings": moved, "base": base})
            for kind in ("preview", "picture", "noise")
        ),
    ):
        assert "Type it again" in refused(answer, 422)
    assert (site.requests, ok(admin.get(path))["settings"]) == ([], shown)

    ok(admin.post("/drafts/preview", json={"settings": shown | {"url": site.url + "/?page=2"}, "base": base}))
    assert site.requests[-1].headers["Authorization"] == TOKEN
    ok(admin.put(path, json={"settings": moved | {"headers": {"Authorization": "Bearer another"}}}))
    app.check(admin, path)
    assert site.requests[-1].headers["Authorization"] == "Bearer another"
