"""`run` and its workers, as processes, on a real PostgreSQL."""

import asyncio
import json
import signal
import time
from collections import Counter
from contextlib import ExitStack, contextmanager

import httpx
import psutil

from browserwatch.accounts.auth import Accounts
from browserwatch.engines.browser.pool.launcher import candidates
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.storage.database import Database
from tests.checks.test_logins import Members
from tests.postgres import PASSWORD, Postgres, ask
from tests.programs import COMMAND, eventually, running
from tests.receivers import HookServer
from tests.service.scrapes import figure, samples
from tests.site import redirect, text
from tests.troubled_pages import HOME, PRODUCT


class Counters:
    """Pages that all show one number. It records how many requests were open at once."""

    def __init__(self, site):
        self.number, self.is_stalling, self.open, self.most_open, self.most_of_one = 1, False, {}, 0, 0
        site["/counter"] = self._answer

    async def _answer(self, request):
        port = request.transport.get_extra_info("peername")[1]
        self.open[port] = request.query_string
        self.most_open = max(self.most_open, len(self.open))
        self.most_of_one = max(self.most_of_one, *Counter(self.open.values()).values())
        try:
            await asyncio.sleep(0.05)
            while self.is_stalling:
                await asyncio.sleep(0.05)
            return text(str(self.number))
        finally:
            del self.open[port]

    def stall_a_worker(self, workers):
        """Stalls all requests until `is_stalling` is cleared, and returns a worker that is waiting for one."""
        self.is_stalling = True
        eventually(lambda: len(self.open) == PER_HOST)

        def is_asking(worker):
            return any(one.laddr.port in self.open for one in psutil.Process(worker.pid).net_connections())

        return eventually(lambda: next(filter(is_asking, workers), None))


PER_HOST = 4


def counter_monitors(site, count):
    keys = {"engine": "http", "every": "1s", "timeout": "2m", "values": {"v": {"type": "number"}}}
    return {f"m{number}": {"url": f"{site.url}/counter?{number}", **keys} for number in range(count)}


@contextmanager
def workers_of(project, count, *arguments):
    with ExitStack() as stack:
        command, options = [COMMAND, "worker", *arguments], {"cwd": project.folder, "env": project.env}
        yield [stack.enter_context(running(command, project.folder / "log", **options)) for _ in range(count)]


def wait_for_values(service, number, count):
    eventually(lambda: [sample.value for sample in samples(service, "value")] == [number] * count)


def test_a_worker_reads_fields_and_remembers_the_rows_that_have_gone(site, project, postgres):
    def show(**prices):
        site["/"] = text(json.dumps([{"id": name, "price": price} for name, price in prices.items()]))

    def wait_for_prices(service, **prices):
        eventually(
            lambda: {one.labels["key"]: one.value for one in samples(service, "value") if "key" in one.labels} == prices
        )

    products = {"json": "$", "key": "id", "alert": "new", "fields": {"price": {"type": "number", "alert": "never"}}}
    monitors = {"shop": {"url": site.url, "engine": "http", "every": "1s", "values": {"products": products}}}
    show(a=1, b=2)
    with HookServer() as hook:
        project.write(monitors, database=postgres.new_database(), receivers={"hook": {"webhook": {"url": hook.url}}})
        with workers_of(project, 1), project.service() as service:
            for prices in ({"a": 1, "b": 2}, {"a": 3}, {"a": 3, "b": 2, "c": 4}):
                show(**prices)
                wait_for_prices(service, **prices)
            assert [alert["keys"] for alert in hook.wait_for(1)[0].json["notices"][0]["alerts"]] == [["c"]]


def test_a_worker_posts_a_body_and_reads_a_date_and_a_version(site, project, postgres):
    release = {"day": "14 March 2031", "version": "v2.9"}

    async def answer(request):
        return text(json.dumps(release if await request.json() == {"product": 12} else {}))

    site["/"] = answer
    values = {
        "day": {"json": "$.day", "type": "date", "alert": "never"},
        "version": {"json": "$.version", "type": "version", "alert": "increase"},
    }
    monitors = {"tool": {"url": site.url, "engine": "http", "every": "1s", "body": {"product": 12}, "values": values}}
    with HookServer() as hook:
        project.write(monitors, database=postgres.new_database(), receivers={"hook": {"webhook": {"url": hook.url}}})
        with workers_of(project, 1), project.service() as service:
            wait_for_values(service, 1931212800, 1)
            release["version"] = "v2.10"
            assert [alert["new"] for alert in hook.wait_for(1)[0].json["notices"][0]["alerts"]] == ["2.10"]


def test_each_change_is_recorded_once_and_alerted_whatever_dies(site, project):
    counters = Counters(site)
    with Postgres() as postgres, HookServer() as hook:
        project.write(
            counter_monitors(site, 12),
            database=postgres.new_database(),
            browser={"per_host": PER_HOST},
            receivers={"team": {"webhook": {"url": hook.url}}},
        )
        with project.service() as first, workers_of(project, 3) as workers:
            eventually(lambda: figure(first, "workers") == 3)
            wait_for_values(first, 1, 12)

            workers.remove(killed := counters.stall_a_worker(workers))
            killed.kill()
            counters.number, counters.is_stalling = 2, False
            wait_for_values(first, 2, 12)
            assert figure(first, "workers") == 2

            counters.stall_a_worker(workers)
            postgres.stop()
            eventually(lambda: figure(first, "database_up") == 0)
            counters.number, counters.is_stalling = 3, False
            assert samples(first, "value") == []
            postgres.start()
            wait_for_values(first, 3, 12)

            with project.service() as second:
                assert samples(second, "monitor_info") == []
                counters.stall_a_worker(workers)
                first.kill()
                eventually(lambda: figure(second, "workers") == 2)
                counters.number, counters.is_stalling = 4, False
                wait_for_values(second, 4, 12)
                eventually(lambda: figure(second, "alerts_sent_total") == 36)
        history = Counter((entry["monitor"], entry["values"].get("v")) for entry in project.json("history"))

    assert history == {(f"m{at}", number): 1 for at in range(12) for number in (1, 2, 3, 4)}
    alerted = {
        (one["monitor"], alert["new"])
        for sent in hook.received
        for one in sent.json["notices"]
        for alert in one["alerts"]
    }
    assert alerted == {(f"m{at}", number) for at in range(12) for number in (2, 3, 4)}
    assert (counters.most_open, counters.most_of_one) == (PER_HOST, 1)
    assert [worker.returncode for worker in workers] == [0, 0]
    assert "Traceback" not in project.log and PASSWORD not in project.log


def test_a_frozen_workers_checks_are_taken_over_and_it_stores_nothing_stale_when_it_wakes(site, project, postgres):
    counters = Counters(site)
    project.write(counter_monitors(site, PER_HOST), database=postgres.new_database())
    with project.service() as service, workers_of(project, 2) as workers:
        eventually(lambda: figure(service, "workers") == 2)
        wait_for_values(service, 1, PER_HOST)
        frozen = counters.stall_a_worker(workers)
        frozen.send_signal(signal.SIGSTOP)
        try:
            counters.is_stalling = False
            eventually(lambda: figure(service, "workers") == 1)
            counters.number = 2
            wait_for_values(service, 2, PER_HOST)
        finally:
            frozen.send_signal(signal.SIGCONT)
        eventually(lambda: figure(service, "workers") == 2)
    assert Counter(entry["status"] for entry in project.json("history")) == {"first": PER_HOST, "changed": PER_HOST}
    assert "Traceback" not in project.log


def test_a_sign_in_and_a_screenshot_outlive_the_worker_and_no_secret_is_queued(site, project, postgres):
    members, url = Members(site), postgres.new_database()
    monitor = {"url": site.url, "login": "club", "every": "1s", "headers": {"X-Api-Key": "hush-hush"}}
    project.write({"balance": monitor}, database=url, logins={"club": members.login})
    with project.service() as service:
        queued = repr(eventually(lambda: "No worker" in project.log and ask(url, "SELECT * FROM procrastinate_jobs")))
        assert "balance" in queued and not any(secret in queued for secret in ("hush-hush", "right", "127.0.0.1"))
        with workers_of(project, 1):
            eventually(lambda: figure(service, "check_success"))
        site["/"] = members.private("<a class=out>Sign out</a><p>Balance 6</p>")
        with workers_of(project, 1):
            eventually(lambda: figure(service, "changes_total"))
    project.run("screenshot", "balance", "--stored", "latest", "-o", "change.jpg")
    assert (members.attempts, (project.folder / "change.jpg").read_bytes()[:2]) == (1, b"\xff\xd8")


async def new_administrator(url):
    """Creates an administrator, and returns an API token for it."""
    async with Database(url) as database:
        accounts = Accounts(database, time.time)
        return (await accounts.add_token(await accounts.add("admin", "a long enough password", admin=True), "test"))[1]


def test_a_worker_with_another_file_takes_nothing_until_it_matches_and_follows_edits_on_the_web(
    site, project, postgres
):
    site["/"], site["/other"] = text("5"), text("6")
    keys = {"engine": "http", "every": "1s", "values": {"v": {"type": "number"}}}
    project.write({"a": {"url": f"{site.url}/other", **keys}}, database=(url := postgres.new_database()))
    outdated = project.file.rename(project.folder / "outdated.yaml")
    project.write({"a": {"url": site.url, **keys}}, database=url)
    token = asyncio.run(new_administrator(url))
    with project.service() as service, workers_of(project, 1, "--config", outdated):
        eventually(lambda: figure(service, "workers_unfit") == 1)
        assert site.requests == []
        outdated.write_text(project.file.read_text())
        wait_for_values(service, 5, 1)

        with httpx.Client(base_url=f"{service.url}/api/v1", headers={"Authorization": f"Bearer {token}"}) as api:
            api.post("/monitors", json={"name": "b", "settings": {"url": site.url, **keys}}).raise_for_status()
            wait_for_values(service, 5, 2)
            api.put("/monitors/admin/b", json={"settings": {"url": f"{site.url}/other", **keys}}).raise_for_status()
            eventually(lambda: figure(service, "value") == 11)


def test_a_worker_whose_chromium_is_broken_fails_no_check_and_comes_back(site, project, postgres):
    site["/"], site["/plain"] = "<p>5</p>", text("1")
    keys = {"every": "1s", "fail_after": 1, "values": {"v": {"type": "number"}}}
    monitors = {"page": {"url": site.url, **keys}, "plain": {"url": f"{site.url}/plain", "engine": "http", **keys}}
    chromium, broken = project.folder / "chromium", "#!/bin/sh\nexit 1\n"
    chromium.touch(0o700)
    chromium.write_text(broken)
    settings = {"database": postgres.new_database(), "browser": {"executable": str(chromium)}}
    project.write({"plain": monitors["plain"]}, **settings)

    def unfit():
        return {sample.labels["reason"]: sample.value for sample in samples(service, "workers_unfit")}

    with project.service() as service, workers_of(project, 1):
        wait_for_values(service, 1, 1)
        project.write(monitors, **settings)  # so that the worker finds out in the middle of a check
        eventually(lambda: unfit() == {"browser": 1, "settings": 0})
        site["/plain"] = text("5")
        wait_for_values(service, 5, 1)
        chromium.write_text(f'#!/bin/sh\nexec {candidates(BrowserSettings())[0]} "$@"\n')
        wait_for_values(service, 5, 2)
        eventually(lambda: not any(unfit().values()))
    assert "failed" not in {entry["status"] for entry in project.json("history")}
    assert "takes no browser checks" in project.log and "Traceback" not in project.log


def test_a_worker_needs_postgresql(project):
    project.write({})
    assert "postgresql://" in project.run("worker", status=2).stderr


def test_a_worker_accepts_a_replaced_page_for_one_monitor(site, project, postgres):
    site["/"], site["/espresso"] = HOME, PRODUCT
    keys = {"url": f"{site.url}/espresso", "every": "1s", "values": {"price": {"select": ".price", "type": "number"}}}
    project.write({"a": keys, "b": keys}, database=(url := postgres.new_database()))
    headers = {"Authorization": f"Bearer {asyncio.run(new_administrator(url))}"}
    with (
        project.service() as service,
        workers_of(project, 1),
        httpx.Client(base_url=f"{service.url}/api/v1/monitors/file", headers=headers) as api,
    ):
        wait_for_values(service, 389, 2)
        site["/espresso"] = redirect("/")
        eventually(lambda: all(api.get(name).json()["can_accept"] for name in ("/a", "/b")))
        assert "another page" in project.run("explain", "a").stdout
        assert api.post("/a/accept").status_code == 202
        eventually(lambda: api.get("/a").json()["values"] == {"price": 9.99})
        other = api.get("/b").json()
        assert (other["values"], other["error"]["reason"]) == ({"price": 389}, "replaced")
