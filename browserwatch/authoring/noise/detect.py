"""Renders a page several times to find what moves by itself, then tries the rules that should silence it."""

import asyncio
from dataclasses import replace
from time import monotonic

from browserwatch.authoring.inspection import detailed_survey, shows_page
from browserwatch.authoring.noise.classify import Sample, moving_values, sample
from browserwatch.authoring.noise.rules import Noise, suggest, with_rules
from browserwatch.authoring.page_loader import PageLoader
from browserwatch.engines.browser.page.queries import frames_of
from browserwatch.engines.browser.page.visit import Visit
from browserwatch.engines.browser.survey.nodes import Survey, merge_surveys
from browserwatch.model.errors import Failure, ReadError
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.values import Values, same


async def find_noise(loader: PageLoader, monitor: Monitor, renderings: int = 4, pause: float = 1.0) -> Noise | Failure:
    """`pause` is the least time between the starts of two renderings. By default, a clock with seconds moves in it."""
    samples, due = list[Sample](), 0.0
    try:
        for _ in range(renderings):
            await asyncio.sleep(due - monotonic())
            due = monotonic() + pause
            samples.append(await _sample(loader, monitor))
        noise = await asyncio.to_thread(suggest, monitor, samples)
        return await _verify(loader, monitor, noise, pause) if noise.suggestions else noise
    except ReadError as error:
        return loader.secrets.mask_failure(error.failure)


async def _sample(loader: PageLoader, monitor: Monitor) -> Sample:
    async def survey(visit: Visit, reading: Reading) -> tuple[Reading, Survey]:
        frames = [None, *frames_of(monitor)] if shows_page(visit) and not reading.failure else []
        return reading, merge_surveys(
            [await detailed_survey(visit, monitor, frame, fragments=True) for frame in frames]
        )

    if monitor.engine == "http":
        reading, seen = (await _readings(loader, [monitor]))[0], Survey()
    elif isinstance(outcome := await loader.inspect(monitor, survey), Failure):
        raise ReadError.of(outcome)
    else:
        reading, seen = outcome
    values = {name: loader.secrets.mask_value(value) for name, value in _values(reading).items()}
    return await asyncio.to_thread(sample, monitor, values, seen.masked(loader.secrets))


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
