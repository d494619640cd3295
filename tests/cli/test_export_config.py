import shlex

import pytest

from browserwatch.accounts import queries
from browserwatch.accounts.catalog import Catalog
from browserwatch.config.load import load, load_text
from browserwatch.config.settings import Settings
from browserwatch.config.submitted import monitor_from, receiver_from
from browserwatch.config.variables import Variables
from browserwatch.model.identity import Identity
from browserwatch.storage.database import Database

FILE = """
x-shop: &shop {wait_for: main}
timezone: Europe/Berlin
defaults: {every: 1h, exclude: .advert, headers: {Accept: text/html}}
receivers:
  team: {slack: {webhook_url: "https://hooks.example/secret-one"}}
  mail: {email: {to: a@example.com}, digest: 0 8 * * *}
smtp: {host: mail.example, from: b@example.com, username: b, password: "${UNSET:-secret-two}"}
server: {metrics_token: secret-three}
logins:
  shop: {url: "https://shop.example", signed_in: nav, steps: [{fill: {select: input, text: secret-four}}]}
monitors:
  espresso:
    <<: *shop
    url: https://ann:secret-five@shop.example/?token=secret-six&page=$${n}
    cron: 0 8 * * *
    login: shop
    exclude: ["#clock"]
    headers: {Authorization: "Bearer ${TOKEN}", X-Api-Key: secret-seven}
    steps: [{script: "unlock('secret-seven')"}]
    values: {password: .field, price: {select: .price, type: number, alert: {equals: 1.10}}}
  terms:
    url: https://shop.example/terms
    title: No
    cookies: {lang: en, visitor: secret-eight}
    basic_auth: ${TOKEN}:secret-nine
    notify: team
"""
VARIABLES = {"TOKEN": "secret-from-environment"}


@pytest.fixture
def exported(project):
    """Gives what the command said, and what its output loads as."""
    project.file.write_text(FILE)
    project.env |= VARIABLES

    def export(*names):
        done = project.run("export-config", *names, "--secrets", "env")
        assert "secret-" not in done.stdout + done.stderr
        saved = project.folder / "env"
        pairs = shlex.split(saved.read_text()) if saved.exists() else ()
        return done, load_text(done.stdout, variables=VARIABLES | dict(pair.split("=", 1) for pair in pairs))

    return export


def test_the_output_loads_to_the_same_monitors_and_shows_no_secret(project, exported):
    done, again = exported()
    original = load(project.file, VARIABLES)
    assert (again.monitors, again.settings) == (original.monitors, original.settings)
    assert "Bearer ${TOKEN}" in done.stdout and "lang: en" in done.stdout
    assert not (project.folder / ".browserwatch").exists()


def test_one_monitor_comes_with_only_what_it_needs(project, exported):
    _, again = exported("terms")
    assert again.monitors == {"terms": load(project.file, VARIABLES).monitors["terms"]}
    assert (list(again.settings.receivers), again.settings.logins, again.settings.smtp) == (["team"], {}, None)


def test_monitors_from_the_web_are_included_and_alert_whom_they_did(project, exported, wait):
    settings = Settings(timezone="Europe/Berlin")
    written = {
        "url": "https://example.com/${TOKEN}",
        "every": "90s",
        "cookies": {"session": "secret-ten"},
        "values": {"n": {"json": "$.n", "type": "number", "alert": [{"below": 4}, "increase"]}},
    }
    made = monitor_from(Identity("ann", "terms"), written, settings.timezone, None)

    async def make_on_the_web():
        async with Database(project.folder / ".browserwatch/history.db") as database:
            await database.write(queries.add, "ann", "hash", False, 0)
            catalog = Catalog(database)
            await catalog.save(made.identity, made, False, settings)
            receiver = receiver_from({"webhook": {"url": "https://example.com/secret-eleven"}})
            await catalog.save(Identity("ann", "hook"), receiver, False, settings)

    wait(make_on_the_web())
    done, again = exported()
    assert again.monitors["ann-terms"] == made.model_copy(
        update={"name": "ann-terms", "owner": "file", "notify": ("hook",)}
    )
    assert again.receivers_of(again.monitors["espresso"]) == ("team", "mail")
    assert "ann/terms → ann-terms" in done.stderr and "private addresses" in done.stderr


def test_a_databases_password_becomes_a_variable():
    hidden = Variables({}).hide("database", "", "postgresql://watch:secret-ten@db.example/watch")
    assert hidden == "postgresql://watch:${DATABASE_PASSWORD}@db.example/watch"
