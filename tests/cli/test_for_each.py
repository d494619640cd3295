import asyncio
import gzip
import json

import httpx
import yaml

from browserwatch.accounts.auth import Accounts
from browserwatch.storage.database import Database
from tests.programs import eventually
from tests.receivers import HookServer
from tests.scheduling.test_workers import workers_of
from tests.service.scrapes import samples
from tests.site import Page, text
from tests.sitemaps import following, publish, sitemap_of


def check(project, *arguments, status=0):
    """Returns each monitor's status, and the keys of all alerts."""
    lines = project.json("check", *arguments, status=status)
    alerts = [(one["monitor"], alert.get("keys", alert["kind"])) for one in lines for alert in one["alerts"]]
    return {one["monitor"]: one["status"] for one in lines}, alerts


def test_check_follows_a_sitemap_index(site, project):
    publish(site, "docs/a", "docs/b", "blog/c")
    site["/index.xml"] = Page(
        sitemap_of(site, ["sitemap.xml", "more.gz", "index.xml"], "sitemapindex", "sitemap"), "text/xml"
    )
    site["/more.gz"] = more = Page(gzip.compress(sitemap_of(site, ["docs/z"]).encode()), "application/gzip")
    site["/docs/z"] = text("z")
    project.write({"site": following(site, sitemap=f"{site.url}/index.xml", match="/docs/") | {"fail_after": 1}})
    names = ["site", "site:docs:a", "site:docs:b", "site:docs:z"]
    assert check(project) == (dict.fromkeys(names, "first"), [])

    site["/more.gz"] = Page(status=503)
    statuses, alerts = check(project, "site", status=1)
    assert (statuses, alerts) == (dict.fromkeys(names, "unchanged") | {"site": "failed"}, [("site", "failing")])

    site["/more.gz"] = more
    publish(site, "docs/d", "docs/a")
    statuses, [recovered, (monitor, keys)] = check(project)
    assert statuses == {
        "site": "changed",
        "site:docs:a": "unchanged",
        "site:docs:z": "unchanged",
        "site:docs:d": "first",
    }
    assert (recovered, monitor) == (("site", "recovered"), "site")
    assert set(keys) == {f"{site.url}/docs/b", f"{site.url}/docs/d"}
    assert {one["monitor"] for one in project.json("history", "site")} == {*names, "site:docs:d"}
    assert f"+ {site.url}/docs/d" in project.run("diff", "site").stdout


def test_check_follows_links_within_one_pass_and_alerts_once(site, project):
    publish(site, "a", "b")
    site["/jobs"] = text('["/a"]')
    jobs = {"url": f"{site.url}/jobs", "engine": "http", "values": {"links": {"json": "$", "type": "list"}}}
    project.write({"job": {"engine": "http", "for_each": {"links": "jobs.links"}}, "jobs": jobs})
    first = dict.fromkeys(["jobs", "job", "job:a"], "first"), []
    assert check(project, "job:*", "--dry-run") == first
    assert check(project) == first
    site["/jobs"] = text('["/b", "/a"]')
    statuses, alerts = check(project, "job")
    assert (statuses["job:b"], alerts) == ("first", [("jobs", ["/b"])])
    site["/jobs"] = Page(status=500)
    assert check(project, status=1)[0] == {
        "jobs": "failed",
        "job": "failed",
        "job:a": "unchanged",
        "job:b": "unchanged",
    }
    assert list(yaml.safe_load(project.run("export-config", "job:a").stdout)["monitors"]) == ["job", "jobs"]


def test_check_follows_the_links_of_rows(site, project):
    publish(site, "a", "b")
    site["/"] = "<p><a href=a>Welder</a>"
    jobs = {"url": site.url, "values": {"posts": {"rows": "p", "key": "a", "link": "a", "alert": "new"}}}
    project.write({"jobs": jobs, "job": {"engine": "http", "for_each": {"links": "jobs.posts"}}})
    assert check(project) == (dict.fromkeys(["jobs", "job", "job:a"], "first"), [])
    site["/"] = "<p><a href=a>Welder</a><p><a href=b>Baker</a>"
    statuses, alerts = check(project)
    assert (statuses["job:b"], alerts) == ("first", [("jobs", ["Baker"])])


def test_commands_reach_the_children_of_a_list(site, project):
    publish(site, "K1", "M2")
    keys = {"url": site.url + "/{{ sku }}", "engine": "http", "labels": {"sku": "{{ sku }}"}}
    project.write({"rival": (written := keys | {"for_each": {"sku": ["K1", "M2"]}})})
    assert check(project, "rival")[0] == {"rival:K1": "first", "rival:M2": "first"}
    site["/M2"] = text("Sold out")
    assert check(project, "*:M2")[0] == {"rival:M2": "changed"}
    assert [(one["parent"], one["url"][-2:]) for one in project.json("list", "riv?l")] == [
        ("rival", "K1"),
        ("rival", "M2"),
    ]
    assert "2 pages" in project.run("list").stdout
    assert "such as rival:K1" in project.run("diff", "rival", status=2).stderr
    assert yaml.safe_load(project.run("export-config").stdout)["monitors"] == {"rival": written}


def test_names_from_a_csv_print_in_any_encoding(project):
    (project.folder / "skus.csv").write_text("sku\nZoë", encoding="utf-8")
    project.write({"m": {"url": "https://shop.example/{{ sku }}", "for_each": {"csv": "skus.csv"}}})
    project.env["PYTHONIOENCODING"] = "ascii"
    assert r"m:Zo\xeb" in project.run("list").stdout


def test_a_reordered_sitemap_keeps_the_same_pages_within_max(site, project):
    publish(site, "a", "b")
    project.write({"site": following(site, max=1)})
    check(project)
    publish(site, "c", "b", "a")
    assert check(project)[0] == {"site": "changed", "site:a": "unchanged"}
    assert "2 pages are not watched" in project.run("list").stdout
    project.write({"site": following(site, match="/c")})
    assert check(project) == ({"site": "first", "site:c": "first"}, [])


def test_run_follows_its_sources_across_a_restart(site, project, location):
    def watched(service):
        return {one.labels["monitor"] for one in samples(service, "check_success") if one.value}

    def alerted(hook):
        return sorted(notice["monitor"] for request in hook.received for notice in request.json["notices"])

    publish(site, "a", "b")
    site["/jobs"] = text('["/a"]')
    jobs = {"url": f"{site.url}/jobs", "values": {"links": {"json": "$", "type": "list", "alert": "never"}}}
    monitors = {"site": following(site), "jobs": jobs, "job": {"for_each": {"links": "jobs.links"}, "every": "1d"}}
    is_shared = isinstance(location, str)
    with HookServer() as hook:
        project.write(
            monitors,
            defaults={"engine": "http", "every": "1s", "fail_after": 1000},
            database=location if is_shared else f"sqlite:///{location}",
            receivers={"team": {"webhook": {"url": hook.url}}},
        )
        with project.service() as service, workers_of(project, int(is_shared)):
            eventually(lambda: watched(service) == {*monitors, "site:a", "site:b", "job:a"})
            publish(site, "a", "c")
            site["/jobs"] = text('["/c"]')
            eventually(lambda: watched(service) == {*monitors, "site:a", "site:c", "job:c"})
            eventually(lambda: alerted(hook) == ["job", "site"])
        site["/sitemap.xml"], hits = Page(status=500), site.hits("/a")
        with project.service() as service, workers_of(project, int(is_shared)):
            eventually(
                lambda: site.hits("/a") > hits and watched(service) == {"jobs", "job", "site:a", "site:c", "job:c"}
            )
        assert alerted(hook) == ["job", "site"]


def test_a_worker_checks_the_children_of_a_monitor_from_the_web(site, project, postgres):
    async def add_user():
        async with Database(database) as opened:
            accounts = Accounts(opened)
            return (await accounts.add_token(await accounts.add("eve", "a long enough password", False), "tests"))[1]

    publish(site, "a")
    site["/jobs"] = text('["/a"]')
    project.write({}, database=(database := postgres.new_database()), server={"allow_hosts": "127.0.0.1"})
    jobs = {"url": f"{site.url}/jobs", "values": {"links": {"json": "$", "type": "list"}}}
    headers = {"Authorization": f"Bearer {asyncio.run(add_user())}"}
    with (
        project.service() as service,
        workers_of(project, 1),
        httpx.Client(base_url=f"{service.url}/api/v1", headers=headers, trust_env=False, timeout=60) as api,
    ):
        for name, keys in {"site": following(site), "jobs": jobs, "job": {"for_each": {"links": "jobs.links"}}}.items():
            api.post("/monitors", json={"name": name, "settings": keys | {"engine": "http"}}).raise_for_status()
        eventually(lambda: api.get("/monitors/eve/site:a").json().get("values") == {"text": "Page a"})
        eventually(lambda: api.get("/monitors/eve/job:a").json().get("values") == {"text": "Page a"})
    exported = yaml.safe_load(project.run("export-config", "eve/job").stdout)["monitors"]
    assert (set(exported), exported["job"]["for_each"]) == ({"job", "jobs"}, {"links": "jobs.links"})


def test_a_quick_look_needs_no_file_and_leaves_none(site, project):
    site["/"] = "<p id=v></p><script>v.textContent = 'Drawn by a script'</script>"
    assert project.run("check", site.url).stdout == "Drawn by a script\n"
    missing = project.run("check", f"{site.url}/gone?token=s3cr3t-t0ken", "--json", status=1)
    assert json.loads(missing.stdout)["error"]["reason"] == "http_status"
    assert "s3cr3t" not in missing.stdout + missing.stderr
    assert list(project.folder.iterdir()) == []
