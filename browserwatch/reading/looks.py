"""One look at a tab: its unfinished work, its face, and the answers to some questions, across its frames."""

import re
from dataclasses import dataclass, replace
from typing import Any

from browserwatch.core.answers import Face, refusal
from browserwatch.core.errors import Failure
from browserwatch.core.settling import Pulse, Work
from browserwatch.reading.questions import Answer, Question
from browserwatch.reading.tab import Tab
from browserwatch.reading.world import CHANNEL

# Questions and answers go by the selector of their iframe (None for the page itself), then by who asks.
Questions = dict[str | None, dict[str, Question]]
Answers = dict[str | None, dict[str, Answer]]


@dataclass(frozen=True, slots=True)
class Look:
    pulse: Pulse
    face: Face
    answers: Answers


async def look(tab: Tab, questions: Questions) -> Look:
    on_page = questions.get(None, {})
    seen = await tab.world.call("look", CHANNEL, list(on_page.values()))
    pulse, answers = _pulse(seen["pulse"]), {None: dict(zip(on_page, seen["read"], strict=False))}
    refresh = tab.traffic.document.headers.get("refresh") if tab.traffic.document else None
    if moves_on := re.match(r"\s*(\d+(?:\.\d+)?)\s*[;,]\s*\S", refresh or seen["refresh"]):
        pulse.work.append(Work("timer", "refresh", delay=float(moves_on[1])))
    in_frames: Answers = {}
    for selector, asked in questions.items():
        if selector is None:
            continue
        if (world := await tab.frame_world(selector)) is None:
            in_frames[selector] = {name: {"no_frame": selector} for name in asked}
            continue
        inside = await world.call("look", CHANNEL, list(asked.values()))
        pulse = _together(pulse, _pulse(inside["pulse"]))
        failure = _frame_failure(selector, inside["status"], Face(**inside["face"]))
        read = [{"failure": failure}] * len(asked) if failure else inside["read"]
        in_frames[selector] = dict(zip(asked, read, strict=True))
    return Look(pulse, Face(**seen["face"]), in_frames | answers)


def _frame_failure(selector: str, status: int, face: Face) -> Failure | None:
    if face.url.startswith("chrome-error:") and status < 400:
        return Failure("network", f"The iframe {selector!r} did not load. Try its address as `url`.")
    failure = refusal(status, {}, face, accepted=())
    return failure and Failure(failure.reason, f"In the iframe {selector!r}: {failure.message}")


def _pulse(reported: dict[str, Any]) -> Pulse:
    return Pulse([Work(*work) for work in reported.pop("work")], **reported)


def _together(page: Pulse, frame: Pulse) -> Pulse:
    return replace(
        page,
        work=page.work + frame.work,
        parsed=page.parsed and frame.parsed,
        busy_age=min(page.busy_age, frame.busy_age),
        mutation_age=min(page.mutation_age, frame.mutation_age),
        lingers=page.lingers or frame.lingers,
        heeds_images=page.heeds_images or frame.heeds_images,
    )
