"""Renders a page several times to find what moves by itself, then tries the rules that should silence it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from browserwatch.authoring.inspection import detailed_survey, shows_page
from browserwatch.authoring.noise.classify import is_prose, moving_values
from browserwatch.authoring.noise.clocks import find_clocks
from browserwatch.authoring.noise.rules import Noise, suggest, with_rules
from browserwatch.authoring.noise.samples import Sample, sample
from browserwatch.authoring.page_loader import PageLoader
from browserwatch.engines.browser.page.queries import frames_of
from browserwatch.engines.browser.page.visit import Visit
from browserwatch.engines.browser.survey.nodes import Survey, merge_surveys
from browserwatch.engines.sandbox.threads import run_for_request
from browserwatch.model.errors import Failure, ReadError
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.values import Values, same

# A day and some hours, so that the date, the weekday and the half of the day all change. The odd minutes keep a
# timetable's next entry from showing the shifted time too.
_CLOCK_SHIFT = 86400 + 13 * 3600 + 37 * 60 + 30


async def find_noise(
    loader: PageLoader,
    monitor: Monitor,
    renderings: int = 4,
    pause: float = 1.0,
    clock: Callable[[], float] = time.time,
    sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
) -> Noise | Failure:
    """Returns the rules that silence what moves by itself on a monitor's page.

    1. Render the page several times, at least `pause` seconds apart. By default a clock with seconds moves in that.
    2. Render it once more with the browser's clock moved on, which reveals clocks that a script draws.
    3. If some time shows the present but may do so by chance, render the page again in the next minute.
    4. Choose rules, and try them.
    """
    samples, due = list[Sample](), 0.0
    try:
        for _ in range(renderings):
            await sleep(max(0, due - time.monotonic()))
            due = time.monotonic() + pause
            samples.append(await _sample(loader, monitor, clock))
        shifted, later = await _shifted_sample(loader, monitor, clock), None
        if await run_for_request(_has_unconfirmed_time, monitor, samples, shifted):
            await sleep(max(0, (samples[0].finished // 60 + 1) * 60 + 5 - clock()))
            later = await _sample(loader, monitor, clock)
        noise = await run_for_request(suggest, monitor, samples, shifted, later)
        return await _verify(loader, monitor, noise, pause) if noise.suggestions else noise
    except ReadError as error:
        return loader.secrets.mask_failure(error.failure)


def _has_unconfirmed_time(monitor: Monitor, samples: list[Sample], shifted: Sample | None) -> bool:
    return any(
        clock.has_time and not clock.is_certain
        for name, spec in monitor.values.items()
        if is_prose(spec)
        for clock in find_clocks(monitor, samples, [shifted] if shifted else [], name)
    )


async def _shifted_sample(loader: PageLoader, monitor: Monitor, clock: Callable[[], float]) -> Sample | None:
    """Returns None if the page runs no script, or can't be read at that time."""
    # A page that takes its session for expired may end it, and the checks share that session.
    if monitor.engine == "http" or not monitor.javascript or monitor.login:
        return None
    try:
        return await _sample(loader, monitor, lambda: clock() + _CLOCK_SHIFT, _CLOCK_SHIFT)
    except ReadError:
        return None


async def _sample(loader: PageLoader, monitor: Monitor, clock: Callable[[], float], clock_shift: float = 0) -> Sample:
    async def survey(visit: Visit, reading: Reading) -> tuple[Reading, Survey]:
        frames = [None, *frames_of(monitor)] if shows_page(visit) and not reading.failure else []
        return reading, merge_surveys(
            [await detailed_survey(visit, monitor, frame, fragments=True) for frame in frames]
        )

    started = clock()
    if monitor.engine == "http":
        reading, seen = (await _readings(loader, [monitor]))[0], Survey()
    elif isinstance(outcome := await loader.inspect(monitor, survey, clock_shift), Failure):
        raise ReadError.of(outcome)
    else:
        reading, seen = outcome
    values = {name: loader.secrets.mask_value(value) for name, value in _values(reading).items()}
    return await run_for_request(sample, monitor, values, seen.masked(loader.secrets), started, clock())


async def _verify(loader: PageLoader, monitor: Monitor, noise: Noise, pause: float) -> Noise:
    """Drops each rule that would alter another value, then checks that the rest silence the page."""
    trials = [[one] for one in noise.suggestions] + [noise.suggestions]
    monitors = [with_rules(monitor, rules, f"{monitor.name}/{index}") for index, rules in enumerate(trials)]
    plain, *singly, together = await _readings(loader, [monitor, *monitors])
    values = _values(plain)

    def is_harmless(reading: Reading) -> bool:
        kept = (name for name in values if name not in noise.affected)
        return not reading.failure and all(same(values[name], reading.values[name]) for name in kept)

    safe = [rule for rule, reading in zip(noise.suggestions, singly, strict=True) if is_harmless(reading)]
    if len(safe) < len(noise.suggestions):
        fewer = replace(noise, suggestions=safe, left=[*noise.left, "Some of what moves is part of a value."])
        return await _verify(loader, monitor, fewer, pause) if safe else fewer
    if not is_harmless(together):
        return Noise(left=[*noise.left, "Nothing would be left to read without what moves."])
    if noise.left:
        return noise
    await asyncio.sleep(pause)
    [again] = await _readings(loader, monitors[-1:])
    still_moving = moving_values([together.values, _values(again)])
    return replace(
        noise, left=[f"`{name}` still moves with these rules. Look again with them." for name in still_moving]
    )


async def _readings(loader: PageLoader, monitors: list[Monitor]) -> list[Reading]:
    if isinstance(readings := await loader.read(monitors), Failure):
        raise ReadError.of(readings)
    return readings


def _values(reading: Reading) -> Values:
    if reading.failure:
        raise ReadError.of(reading.failure)
    return reading.values
