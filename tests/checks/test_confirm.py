"""Each value is confirmed by itself, and what moves by itself raises no alert."""

from itertools import count

from tests.site import text

NUMBERS = {name: {"regex": rf"{name} (\d+)", "type": "number"} for name in ("price", "viewers")}


def serve(site, page):
    """Serves `page` with a number that is new in each answer."""
    numbers = count(len(site.requests) * 100)

    async def answer(request):
        return text(page.format(next(numbers)))

    site["/"] = answer


def test_a_random_word_is_left_out_and_a_change_beside_it_is_reported_alone(watcher, site):
    serve(site, "Kettle $40, {} viewers")
    watcher.check(engine="http")
    verdict = watcher.check(engine="http")
    assert (verdict.status, verdict.explanation.left_out) == ("unchanged", {"text": ("2",)})
    serve(site, "Kettle $35, {} viewers")
    [alert] = watcher.check(engine="http").alerts
    assert alert.old == alert.new.replace("$35", "$40")


def test_a_named_value_that_ticks_is_a_change(watcher, site):
    serve(site, "price 40 viewers {}")
    watcher.check(engine="http", values=NUMBERS)
    assert watcher.check(engine="http", values=NUMBERS).changed == ("viewers",)


def test_a_glitch_beside_a_ticking_value_is_not_stored(watcher, site):
    site["/"] = [text(f"price {price} viewers {viewers + 1}") for viewers, price in enumerate([40, 40, 1, 40])]
    watcher.check(engine="http", values=NUMBERS)
    verdict = watcher.check(engine="http", values=NUMBERS)
    assert (verdict.changed, verdict.reading.values["price"]) == (("viewers",), 40)


def test_a_glitch_in_the_confirming_reading_is_not_the_new_value(watcher, site):
    site["/"] = [text(f"price {price} viewers 1") for price in (40, 35, 0, 35)]
    watcher.check(engine="http", values=NUMBERS)
    assert watcher.check(engine="http", values=NUMBERS).alerts[0].new == 35


def test_after_alternating_a_difference_needs_five_readings_for_a_month(watcher, site):
    def readings_until(status, *pages):
        site["/"], before = [text(page) for page in pages], site.hits("/")
        assert watcher.check(engine="http").status == status
        return site.hits("/") - before

    readings_until("first", "A")
    assert readings_until("unchanged", "B", "A") == 2
    assert readings_until("unchanged", "B", "B", "B", "B", "A") == 5
    assert readings_until("changed", "B") == 5
    watcher.clock.now += 31 * 86400
    assert readings_until("changed", "A") == 2


def test_an_age_is_compared_with_the_one_last_seen(watcher, site):
    statuses = []
    for age in ("2 minutes", "5 days", "5 days", "3 hours", "4 hours"):
        site["/"] = text(f"Updated {age} ago")
        statuses.append(watcher.check(engine="http").status)
    assert statuses == ["first", "unchanged", "unchanged", "changed", "unchanged"]


def test_a_clock_that_shows_seconds_is_seen_to_move(watcher, site):
    site["/"] = "<h1>Rules</h1><p id=p></p><script>p.textContent = new Date().toISOString().slice(0, 19)</script>"
    watcher.check()
    site["/"] = site.pages["/"].replace("new Date()", "new Date(Date.now() + 9e7)")
    assert watcher.check().status == "unchanged"


def test_an_etag_does_not_hide_a_change_that_was_not_yet_confirmed(watcher, site):
    async def tagged(request):
        unchanged = request.headers.get("If-None-Match") == '"new"'
        return text("", status=304) if unchanged else text("Open", headers={"ETag": '"new"'})

    site["/"] = [text("Closed"), text("Soon"), tagged]
    assert [watcher.check(engine="http").status for _ in range(3)] == ["first", "unchanged", "changed"]
