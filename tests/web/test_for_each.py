from browserwatch.checks import store
from tests.sitemaps import following, publish
from tests.web.harness import ok, refused


def names(client, **query):
    return [one["name"] for one in ok(client.get("/monitors", params=query))["items"]]


def by_sku(site, *skus, **keys):
    return {"url": site.url + "/{{ sku }}", "engine": "http", "for_each": {"sku": list(skus)}, **keys}


def test_children_are_listed_edited_and_deleted_through_their_parent(app, site):
    admin = app.user("admin")
    publish(site, "K1", "M2")
    parent = app.watch(admin, "rival", **by_sku(site, "K1", "M2", title="A {{ sku }}"))
    app.watch(admin, "other")
    assert names(admin) == ["other", "rival", "rival:K1", "rival:M2"]
    assert names(admin, parent="rival") == ["rival:K1", "rival:M2"]
    assert app.check(admin, parent)["status"] == "ok"
    child = ok(admin.get(f"{parent}:K1"))
    assert (child["parent"], child["title"], child["values"]) == ("rival", "A K1", {"text": "Page K1"})
    assert "Edit that monitor" in refused(admin.delete(f"{parent}:K1"), 409)
    browsing = app.signed_in("admin")
    assert "A M2" in browsing.get(parent).text
    assert browsing.get(f"{parent}:K1/edit").headers["location"] == f"{parent}/edit"
    base = {"owner": "admin", "name": "rival"}
    assert "Page K1" in admin.post("/drafts/preview", json={"settings": child["settings"], "base": base}).text

    app.stop()
    admin = app.start().api(admin.token)
    app.wait(app.service.catalog.wait_for_purge("admin"))
    assert ok(admin.post(f"{parent}/pause"))["children"] == 2
    assert [ok(admin.get(f"{parent}:K1"))[key] for key in ("status", "values")] == ["paused", child["values"]]
    ok(admin.delete(parent), 204)
    app.wait(app.service.catalog.wait_for_purge("admin"))
    assert names(admin) == ["other"]
    assert not any("rival" in name for name in app.wait(app.database.read(store.revisions)))


def test_a_users_limit_counts_children(app, site):
    app.configure(server={"allow_hosts": ["127.0.0.1"], "limits": {"monitors": 5}})
    eve = app.user("eve")
    too_many = eve.post("/monitors", json={"settings": by_sku(site, *"abcdef")})
    assert "counting each page" in refused(too_many, 403)
    listed = app.watch(eve, "list", **by_sku(site, "a", "b"))
    publish(site, *"abcdefg")
    followed = app.check(eve, app.watch(eve, "site", **following(site), url="{{ url }}"))
    assert followed["children"] == 2 and "5 pages are not watched" in followed["note"]
    refused(eve.post("/monitors", json={"settings": {"url": site.url}}), 403)
    refused(eve.patch(listed, json={"settings": {"for_each": {"sku": ["a", "b", "c"]}}}), 403)


def test_a_users_sources_stay_within_their_rights(app, site):
    app.configure({"jobs": {"url": site.url, "values": {"links": {"select": "a", "type": "list"}}}})
    eve, admin = app.user("eve"), app.user("admin")
    for client in (eve, admin):
        refused(client.post("/monitors", json={"settings": {"for_each": {"csv": str(app.file)}}}), 403)
    assert "no monitor" in refused(eve.post("/monitors", json={"settings": {"for_each": {"links": "jobs.links"}}}), 422)
    publish(site, "a")
    assert app.check(eve, app.watch(eve, "site", **following(site), url="{{ url }}"))["error"]["reason"] == "forbidden"
    assert site.hits("/sitemap.xml") == 0


def test_an_edited_list_cant_lead_a_hidden_secret_elsewhere(app, site):
    admin = app.user("admin")
    path = app.watch(
        admin, url="{{ url }}", for_each={"url": [site.url]}, headers={"Authorization": "Bearer s3cr3t-99"}
    )
    assert "s3cr3t" not in admin.get(path).text
    ok(admin.patch(path, json={"settings": {"title": "Shop"}}))
    assert "hidden secret" in refused(
        admin.patch(path, json={"settings": {"for_each": {"url": [site.other_url]}}}), 422
    )
