import asyncio
from dataclasses import replace

import pytest

from browserwatch.config.settings import Config, Settings
from browserwatch.model.identity import Identity
from browserwatch.service import outage_alerts
from browserwatch.service.outage_alerts import OutageAlerts
from browserwatch.storage.database import DatabaseError
from browserwatch.storage.outage import Outage
from tests.conftest import Clock
from tests.receivers import Answer, HookServer


class Harness:
    def __init__(self, hook):
        self.hook, self.clock, self.outage, self.is_standby = hook, Clock(), Outage(), False
        self.config = Config(Settings.model_validate({"receivers": {"team": {"webhook": {"url": hook.url}}}}), {})
        self.alerts = OutageAlerts(self.outage, lambda: self.config, lambda: self.is_standby, self.clock, self.clock)

    async def spend(self, seconds, down):
        """Lets time pass, and returns the texts of all the alerts so far."""
        self.outage.report("storing", DatabaseError("/srv/history.db is full.") if down else None)
        for _ in range(seconds):
            await asyncio.gather(*self.alerts.poll())
            self.clock.now += 1
        return [sent.json["notices"][0]["alerts"][0]["text"] for sent in self.hook.received]


@pytest.fixture
def harness():
    with HookServer() as hook:
        yield Harness(hook)


async def test_an_outage_that_comes_and_goes_is_alerted_once_each_way(harness):
    for _ in range(5):
        await harness.spend(5, down=False)
        alerted = await harness.spend(20, down=True)
    assert alerted == ["has stopped watching. /srv/history.db is full."]
    assert (await harness.spend(600, down=False))[1:] == ["is watching again, after 1m59s"]
    assert len(await harness.spend(60, down=True)) == 3


async def test_a_brief_outage_or_one_of_a_standby_alerts_nobody(harness):
    await harness.spend(25, down=True)
    assert await harness.spend(60, down=False) == []
    harness.is_standby = True
    await harness.spend(600, down=True)
    assert await harness.spend(60, down=False) == []


async def test_a_user_is_not_shown_the_error(harness):
    harness.config = replace(harness.config, user_receivers={"team": Identity("shopper", "team")})
    assert await harness.spend(60, down=True) == ["has stopped watching. Its database can't be written."]


async def test_a_receiver_that_is_down_is_tried_again(harness, monkeypatch):
    monkeypatch.setattr(outage_alerts, "_RETRY_SECONDS", 0)
    harness.hook.script.append(Answer(status=503))
    await harness.spend(60, down=True)
    refused, accepted = harness.hook.received
    assert refused.json == accepted.json
