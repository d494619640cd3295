"""Telling clocks from times that only look like one. A rule is judged by the page at other moments."""

import random
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from babel.dates import format_date, format_time
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.authoring.noise.detect import find_noise
from browserwatch.authoring.noise.rules import additions, suggest, with_rules
from browserwatch.authoring.noise.samples import sample
from browserwatch.engines.browser.survey.nodes import Survey
from browserwatch.extract.values import Matches, extract
from browserwatch.model.monitor import Monitor

NOW = datetime(2031, 3, 8, 14, 5, 20, tzinfo=UTC)
STEADY = "Embassy\n{}\nOpen 09:00-17:00\nClosed on 5 May 2031\nFee: 14.05"


def monitor_with(**keys):
    return Monitor.model_validate({"name": "page", "url": "https://example.com/", **keys})


def read(monitor, text):
    return extract(monitor.values["text"], monitor.ignore, Matches([text]))


def noise_in(monitor, page, now=NOW):
    """Returns the noise in three renderings of a text within one minute, and one in the next."""

    def taken(seconds):
        moment = now + timedelta(seconds=seconds)
        return sample(monitor, {"text": read(monitor, page(moment))}, Survey(), *[moment.timestamp()] * 2)

    return suggest(monitor, [taken(0), taken(1), taken(2)], later=taken(60))


def assert_silenced(line, **keys):
    monitor = monitor_with(**keys)
    noise = noise_in(monitor, lambda moment: STEADY.format(line(moment)))
    assert (len(noise.suggestions), noise.left) == (1, [])
    quiet, rng = with_rules(monitor, noise.suggestions, "quiet"), random.Random(1)
    moments = [NOW, *(NOW + timedelta(seconds=rng.randrange(10**8)) for _ in range(60))]
    texts = {read(quiet, STEADY.format(line(moment))) for moment in moments}
    assert len(texts) == 1, noise.suggestions
    assert all(kept in next(iter(texts)) for kept in STEADY.split("\n{}\n"))


@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "Asia/Kathmandu"])
@pytest.mark.parametrize(
    "line",
    [
        "%H:%M",
        "%-I:%M %p",
        "Local time: %-I:%M%P",
        "It is %-I:%M here",
        "Czas %H:%M",
        "Il est %Hh%M",
        "Stand: %d.%m.%Y, %H.%M Uhr",
        "Generated %Y-%m-%dT%H:%M:%S%z",
        "%A, %B %-d, %Y at %-I:%M %p",
        "Open until 17:00, and it is %H:%M",
        "%a %b %-d %H:%M:%S %Y",
        "Today is %A %-d %B, and the time is now %H:%M",
    ],
)
def test_a_clock_is_silenced_in_any_zone(line, zone):
    assert_silenced(lambda moment: format(moment.astimezone(ZoneInfo(zone)), line))


@pytest.mark.parametrize("width", ["full", "long", "medium", "short"])
@pytest.mark.parametrize("locale", ["en-US", "en-GB", "de", "fr", "es", "pt", "it", "nl", "pl", "fi", "ja", "zh", "ko"])
def test_the_present_is_known_in_the_pages_language(locale, width):
    name = locale.replace("-", "_")

    def line(moment):
        return f"{format_date(moment, width, name)} {format_time(moment, 'short', locale=name)}"

    assert_silenced(line, locale=locale)
    assert_silenced(lambda moment: format_date(moment, width, name), locale=locale)


def test_today_is_the_day_in_the_monitors_zone():
    def line(moment):
        return f"Today is {moment.astimezone(ZoneInfo('Pacific/Auckland')):%d/%m/%Y}"

    assert_silenced(line, timezone="Pacific/Auckland")


@pytest.mark.parametrize(
    "text",
    [
        "Open 14:05-18:00",
        "Lunch 12:30 to 14:05",
        "Next slot: 14:05",
        "Next appointment\n14:05",
        "Wizyta o 14:05",
        "Kick-off 09:05",
        "13:50 Leeds\n14:05 York\n14:20 Hull",
        "Slots: 13:05, 14:05, 15:05",
        "Updated 9 March 2031 14:05",
        "Updated 8 March 2031 11:40",
        "Updated 8 March 2030",
        "Earliest appointment: 8 March 2031",
        "Sale 8 March - 12 March",
        "8 March 2031\n9 March 2031\n12 March 2031",
        "Now 14.05",
    ],
)
def test_a_time_that_only_looks_like_the_present_is_left_alone(text):
    noise = noise_in(monitor_with(), lambda _: f"Embassy\n{text}")
    assert (noise.suggestions, noise.left) == ([], [])


def test_todays_date_in_a_sentence_gets_a_note_and_no_rule():
    noise = noise_in(monitor_with(), lambda _: "Embassy\nConcert on 8 March 2031")
    assert noise.suggestions == []
    assert "chance" in noise.left[0]


def test_a_slot_that_moves_once_is_not_taken_for_a_clock():
    noise = noise_in(monitor_with(), lambda moment: f"Embassy\nNext slot {'16:20' if moment == NOW else '16:40'}")
    assert noise.suggestions == []
    assert "only once" in noise.left[0]


@pytest.mark.parametrize("line", ["%H:%M", "%-d %B %Y"])
def test_a_rule_hides_no_time_that_appears_later(line):
    monitor = monitor_with()
    quiet = with_rules(
        monitor, noise_in(monitor, lambda moment: f"Embassy\n{moment:{line}}\nNone").suggestions, "quiet"
    )
    slot = format(NOW + timedelta(days=2, hours=1), line)
    assert read(quiet, f"Embassy\n{NOW:{line}}\n{slot}") == f"Embassy\n{slot}"


@given(st.lists(st.sampled_from([*" :.-/,(\n", "14", "05", "8", "2031", "March", "Sat", "pm", "now", "月", "٥"])))
def test_any_text_gives_only_rules_that_match_it(pieces):
    monitor, text = monitor_with(), "Embassy\n" + "".join(pieces)
    for rule in noise_in(monitor, lambda _: text).suggestions:
        assert read(with_rules(monitor, [rule], "quiet"), text) != read(monitor, text)


@pytest.fixture
def study(watcher, loader):
    """Finds the noise in a real page, which is drawn from the test's clock. `study.waited` has the seconds slept."""
    watcher.clock.now = NOW.timestamp()

    async def sleep(seconds):
        watcher.clock.now += seconds
        of.waited += seconds

    def of(html, **keys):
        async def page(_):
            ahead = (watcher.clock.now - time.time()) * 1000
            drawn = format(datetime.fromtimestamp(watcher.clock.now, UTC), html)
            return f"<script>const now = new Date(Date.now() + {ahead})</script><h1>Embassy</h1>{drawn}"

        watcher.site["/"] = page
        return watcher.wait(find_noise(loader, watcher.monitor(**keys), 3, 0, watcher.clock, sleep))

    of.waited = 0
    return of


TIMETABLE = (
    "<p>Open 09:00-17:00</p><ul>" + "".join(f"<li><b>{one}</b> York" for one in ("13:50", "14:05", "14:20")) + "</ul>"
)


def test_a_servers_clocks_are_known_on_sight_beside_a_timetable(study):
    split = "<div id=corner><i>%H</i><i>:</i><i>%M</i></div>"
    noise = study(f"{split}<p>Gate 4, updated %H:%M</p><div class=masthead>%A %-d %B %Y</div>{TIMETABLE}")
    rules = additions(noise.suggestions)
    assert (set(rules["exclude"]), len(rules["ignore"]), noise.left) == ({"#corner", ".masthead"}, 1, [])
    assert study.waited == 0


def test_a_scripts_clocks_are_found_by_moving_the_browsers_clock(study):
    noise = study(
        """<p id=near>%H:%M</p><p>Gate 4</p><div id=far></div><p id=clock></p><p id=state></p><script>
        far.textContent = now.toLocaleTimeString('en', {timeZone: 'Asia/Tokyo', timeStyle: 'short'});
        clock.textContent = now.toLocaleDateString('en', {timeZone: 'UTC', weekday: 'long'});
        state.textContent = now.getUTCHours() > 8 ? 'Open' : 'Shut'</script>"""
    )
    assert sorted(additions(noise.suggestions)["exclude"]) == ["#clock", "#far", "#near"]
    [note] = noise.left
    assert "'Open', then 'Shut'" in note
    assert study.waited == 0


def test_the_next_minute_tells_a_clock_from_a_slot(study):
    noise = study("<p>Czas <b id=one>%H:%M</b></p><p>Wizyta <i id=other>14:05</i></p>")
    assert (additions(noise.suggestions), noise.left) == ({"exclude": ["#one"]}, [])
    assert 0 < study.waited <= 65


def test_a_clock_that_is_the_value_gets_no_rule(study):
    noise = study("<p id=clock>%H:%M</p>", values={"time": "#clock"})
    assert noise.suggestions == []
    assert "the value itself" in noise.left[0]
