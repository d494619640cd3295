"""When a visit is tried again after a browser error."""

import logging

from browserwatch.engines.browser import browser_errors
from browserwatch.engines.browser.browser_errors import Isolation
from browserwatch.engines.browser.pool.pool import Pool
from browserwatch.engines.browser.pool.retries import RetryPolicy
from browserwatch.model.browser_settings import BrowserSettings
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Plan


def isolations(errors, previous=None):
    """Returns the isolation of each attempt, when the attempts end in these errors."""
    policy, used = RetryPolicy(previous), []
    for error in errors:
        used.append(policy.isolation)
        if not policy.reason_to_retry(error):
            break
    return used


def test_isolation_rises_until_only_the_page_can_be_to_blame():
    assert isolations([browser_errors.browser_lost()] * 9) == list(Isolation)
    assert isolations([browser_errors.tab_crashed()] * 9) == [Isolation.NONE, Isolation.NEW_TAB]
    assert isolations([browser_errors.flood("frames", 1)] * 9) == [Isolation.NONE]


def test_a_page_starts_where_its_last_visit_ended():
    lost = browser_errors.browser_lost()
    assert isolations([lost] * 9, previous=lost) == [Isolation.OWN_BROWSER]


def test_errors_that_always_differ_end_after_five_attempts():
    assert len(isolations([browser_errors.browser_failed(Exception(n)) for n in range(9)])) == 5


async def test_each_retry_logs_its_reason(caplog):
    caplog.set_level(logging.DEBUG, "browserwatch.engines.browser.pool.pool")
    errors = [browser_errors.tab_crashed()]

    async def act(_):
        if errors:
            raise errors.pop()
        return "Read"

    pool, monitor = Pool(BrowserSettings(), 1), Monitor.model_validate({"name": "shop", "url": "http://127.0.0.1/"})
    try:
        assert await pool.visit(monitor, Plan(), True, act) == "Read"
    finally:
        await pool.close()
    assert "shop: trying again in a new tab, because the error may be transient: The page crashed" in caplog.text
