"""Grouping, inhibition and wording, with alerts handed straight to Alertmanager."""

import json
from typing import Any

import httpx

from tests.deploy.programs import output_of, program
from tests.deploy.team import Team
from tests.programs import get


def alert(name: str, severity: str, job: str, about: dict[str, str] | None = None, **labels: str) -> dict[str, Any]:
    return {
        "labels": {"alertname": f"Browserwatch{name}", "severity": severity, "job": job, **labels},
        "annotations": {"summary": name, "description": "What to do."} | (about or {}),
    }


def send(team: Team, *alerts: dict[str, Any]) -> None:
    httpx.post(f"http://{team.alertmanager}/api/v2/alerts", json=alerts, trust_env=False, timeout=30).raise_for_status()


def test_the_configuration_is_valid() -> None:
    assert "1 templates" in output_of(program("amtool"), "check-config", "prometheus/alertmanager.yml")


def test_one_outage_is_one_message(team: Team) -> None:
    failing = [
        alert("MonitorFailing", "warning", "offline", {"summary": f"reason {number % 2}"}, monitor=f"page-{number:02}")
        for number in range(50)
    ]
    send(team, *failing, alert("MonitorStale", "warning", "offline", monitor="page-00"))

    post, mail = team.wait_for("offline: Monitor Failing (50)")
    assert post["text"].splitlines()[19:] == ["page-19: reason 1", "… 50 in all", "What to do."]
    assert all(f"page-{number:02}" in mail.text for number in range(50))
    assert team.titles() == team.subjects() == ["offline: Monitor Failing (50)"]


def test_a_cause_mutes_its_own_symptoms_and_no_news(team: Team) -> None:
    muted = [
        alert("MonitorFailing", "warning", "dead", monitor="a"),
        alert("ConfigInvalid", "warning", "dead"),
        alert("MonitorStale", "warning", "slow", monitor="a"),
        alert("MonitorStale", "warning", "full", monitor="a"),
        alert("MonitorFailing", "warning", "idle", monitor="a"),
    ]
    told = [
        alert("Down", "critical", "dead"),
        alert("ValueChanged", "info", "dead", monitor="a"),
        alert("FallingBehind", "warning", "slow"),
        alert("DatabaseDown", "critical", "full"),
        alert("NoWorkers", "critical", "idle"),
        alert("Down", "warning", "half-dead"),
        alert("MonitorFailing", "warning", "half-dead", monitor="a"),
        alert("MonitorStale", "warning", "half-dead", monitor="b"),
    ]
    send(team, *told, *muted, alert("ValueChanged", "info", "browserwatch-demo", monitor="a"))

    headlines = sorted(f"{one['labels']['job']}: {one['annotations']['summary']}" for one in told)
    for headline in headlines:
        team.wait_for(headline)
    inhibited = json.loads(get(f"http://{team.alertmanager}/api/v2/alerts?active=false"))
    assert len(inhibited) == len(muted)
    assert team.titles() == team.subjects() == headlines


def test_titles_and_conditions_stay_text(team: Team) -> None:
    about = {"title": "Tea & <!channel> <b>茶</b>\r\nBcc: x@example.com", "summary": "meets <https://x.example|*this*>"}
    send(team, alert("ConditionMet", "info", "browserwatch", about, monitor="<@U123>"))

    post, mail = team.wait_for("meets")
    assert post["title"].startswith("Tea &amp; &lt;!channel&gt; &lt;b&gt;茶&lt;/b&gt; Bcc: x@example.com: meets &lt;")
    assert post["text"].startswith("&lt;@U123&gt;: meets &lt;https://x.example|*this*&gt;\n")
    assert "<" not in json.dumps(post)
    assert post["mrkdwn_in"] == ["pretext"]
    assert not post.get("pretext")
    assert mail.subject == "Tea & <!channel> <b>茶</b> Bcc: x@example.com: meets <https://x.example|*this*>"
    assert "Bcc" not in mail.message
    assert mail.message.get_body(("html",)) is None
    assert mail.text.startswith("<@U123>: meets <https://x.example|*this*>")
