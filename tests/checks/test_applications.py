"""Real applications that are slow or failing give no false alert and no placeholder."""

import json

from tests import applications
from tests.site import Page, script

CORS = {"Access-Control-Allow-Origin": "*"}


def test_streamlit_is_read_after_the_slow_query_in_the_middle_of_its_script(watcher, tmp_path):
    warnings = {"warnings": {"select": "[data-testid=stAlert]", "type": "count"}}
    with applications.streamlit(tmp_path) as url:
        monitors = [watcher.monitor("text", url=url, timeout=60), watcher.monitor(url=url, timeout=60, values=warnings)]
        for status in ("first", "unchanged", "unchanged"):
            text, named = (record.verdict for record in watcher.check_all(monitors))
            assert (text.status, named.status, named.reading.values) == (status, status, {"warnings": 1})
            assert "Replica 2 is behind" in text.reading.values["text"]


def test_dash_with_a_callback_that_fails_at_first_sight(watcher, tmp_path):
    named = {
        "open": {"values": {"open": {"select": "#open", "type": "number", "alert": {"below": 5}}}},
        "state": {"values": {"state": "#state"}},
        "text": {},
    }
    with applications.dash(tmp_path) as url:

        def check():
            verdicts = [
                one.verdict
                for one in watcher.check_all([watcher.monitor(name, url=url, **keys) for name, keys in named.items()])
            ]
            assert [one.alerts for one in verdicts] == [(), (), ()]
            return [(one.status, *one.reading.values.values()) for one in verdicts]

        assert check() == [("failed",)] * 3
        (tmp_path / "orders.txt").write_text("17")
        assert check() == [("first", 17), ("first", "On time"), ("first", "Orders\n17\nOn time")]
        (tmp_path / "orders.txt").unlink()
        assert check() == [("failed",)] * 3


def test_fullcalendar_fed_by_a_post_to_another_host(watcher, site):
    def events(*days):
        listed = [{"title": "Free", "start": f"2030-03-{day}"} for day in days]
        return Page(json.dumps(listed), "application/json", headers=CORS)

    site["/calendar.js"] = script(
        (applications.INSTALLED / "node_modules/fullcalendar/index.global.min.js").read_text()
    )
    site["/"] = f"""<div id=c></div><script src=/calendar.js></script><script>new FullCalendar.Calendar(c,
      {{initialDate: '2030-03-01', events: {{url: '{site.other_url}/events', method: 'POST'}}}}).render()</script>"""
    free = {"free": {"select": ".fc-event", "type": "count"}}
    down, seen = Page("Oops", status=500, headers=CORS), []
    for answer in (down, events(11, 12), down, events(11, 12), events(11)):
        site["/events"] = answer
        records = watcher.check_all([watcher.monitor("text"), watcher.monitor(values=free)])
        seen.append({(one.verdict.status, len(one.verdict.alerts)) for one in records})
    assert seen == [{("first", 0)}, {("first", 0)}, {("failed", 0)}, {("unchanged", 0)}, {("changed", 1)}]
