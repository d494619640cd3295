"""Decides for each region that moved between renderings whether it is noise or something to keep watching."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from browserwatch.authoring.noise import alignment
from browserwatch.authoring.noise.clocks import Clock, find_clocks, is_named_clock
from browserwatch.authoring.noise.rotation import rotations
from browserwatch.authoring.noise.samples import Sample
from browserwatch.authoring.wildcards import Part, Wildcard, stable_words, wildcard
from browserwatch.engines.browser.survey.nodes import Node, Survey
from browserwatch.model import patterns
from browserwatch.model.monitor import Monitor
from browserwatch.model.text import one_line
from browserwatch.model.value_spec import ValueSpec
from browserwatch.model.values import Values, lines, same

_ADVERT = regex.compile(r"(?<![A-Za-z])(?:ads?(?![a-z])|advert|adsby|sponsor)|(?<![A-Z])Ads?(?![a-z])|Advert|Sponsor")
_MAX_CLOCK_NOTES = 3


@dataclass(frozen=True, slots=True)
class MovingText:
    """A region of a value that differs between renderings, with its text in each of them."""

    value: str
    region: alignment.Region
    variants: list[str]
    wildcard: Wildcard
    is_advert: bool
    rotates: bool
    # Why it must not be hidden, if it mustn't.
    reason_to_keep: str | None = None
    # Whether it was found by showing the present, in which case its variants may all be equal.
    shows_present: bool = False

    @property
    def example(self) -> str:
        start = max(0, len(self.wildcard.parts[0].before) - 20)
        shown = (
            repr("…" * bool(start) + one_line(variant[start:], 60)) if variant else "nothing"
            for variant in list(dict.fromkeys(self.variants))[:2]
        )
        return ", then ".join(shown)

    def note(self, reason: str) -> str:
        """Returns a sentence for the user on why it gets no rule."""
        what = "shows the present time or date" if self.shows_present else "moved"
        return f"`{self.value}` {what} ({self.example}), but {reason}."


def moving_values(readings: Sequence[Values]) -> list[str]:
    return [name for name, value in readings[0].items() if not all(same(value, other[name]) for other in readings)]


def is_prose(spec: ValueSpec) -> bool:
    """Returns whether the value is free text, which may hold noise. Any other has been narrowed to what is wanted."""
    return spec.traits.is_verbatim and not (spec.regex or spec.product)


def is_advert(node: Node) -> bool:
    return node.is_complete and any(map(_ADVERT.search, node.group_selectors))


def moving_texts(monitor: Monitor, samples: Sequence[Sample], name: str) -> Iterator[MovingText]:
    """Yields the regions of one value that differ between the samples."""
    texts = [[fragment.text for fragment in one.survey.fragments[name]] for one in samples]
    spec = monitor.values[name]
    is_unordered = spec.traits.is_collection or spec.has_rows
    rotating = [] if is_unordered else list(rotations([one.survey for one in samples], name))
    orders = []
    for number, some in enumerate(texts):
        rest = set(range(len(some))).difference(*(region[number] for region in rotating))
        orders.append(sorted(rest, key=some.__getitem__ if is_unordered else int))
    changes = [
        tuple(tuple(order[at] for at in indexes) for order, indexes in zip(orders, region, strict=True))
        for region in alignment.regions([[some[at] for at in order] for some, order in zip(texts, orders, strict=True)])
    ]
    for region in (*rotating, *changes):
        variants = alignment.variants(texts, region)
        ancestries = _ancestries(samples, name, region)
        in_advert = all(any(map(is_advert, some)) for some in ancestries)
        found = MovingText(name, region, variants, wildcard(variants), in_advert, region in rotating)
        yield replace(found, reason_to_keep=_reason_to_keep(found, spec, samples, ancestries[0]))


def with_clocks(
    moved: list[MovingText],
    monitor: Monitor,
    samples: Sequence[Sample],
    shifted: Sample | None,
    later: Sample | None,
    name: str,
) -> list[MovingText]:
    """Adds a value's clocks to the regions that moved in it. A clock replaces a region in which nothing else moved."""
    clocks = [
        _clock_text(monitor, samples, name, clock)
        for clock in find_clocks(monitor, samples, [one for one in (shifted, later) if one], name)
        # A time that didn't follow the clock into the next minute is none. A date can't be tested that way.
        if clock.is_certain or not clock.has_time
    ]
    by_fragment = {index: clock for clock in clocks for index in clock.region[0]}

    def is_clock(found: MovingText) -> bool:
        clock = by_fragment.get(found.region[0][0]) if found.region[0] else None
        return clock is not None and _is_explained_by(found, clock)

    driven = _clock_driven_texts(monitor, samples, shifted, name) if shifted else ()
    others = [one for one in driven if by_fragment.keys().isdisjoint(one.region[0])]
    kept = [one for one in others if one.reason_to_keep][:_MAX_CLOCK_NOTES]
    return [
        *clocks,
        *(one for one in moved if not is_clock(one)),
        *(one for one in others if not one.reason_to_keep),
        *kept,
    ]


def _clock_text(monitor: Monitor, samples: Sequence[Sample], name: str, clock: Clock) -> MovingText:
    """Returns a clock as text that moves, which it will even if it hasn't yet."""
    texts = [
        " ".join(one.survey.fragments[name][index].text for index in indexes)
        for one, indexes in zip(samples, clock.region, strict=True)
    ]
    found = MovingText(name, clock.region, texts, clock.wildcard, is_advert=False, rotates=False, shows_present=True)
    if not clock.is_certain:
        return replace(found, reason_to_keep="that may be chance")
    ancestry = _ancestries(samples, name, clock.region)[0]
    return replace(found, reason_to_keep=_reason_to_keep(found, monitor.values[name], samples, ancestry))


def _is_explained_by(found: MovingText, clock: MovingText) -> bool:
    """Returns whether all that moved in a region is this clock."""
    if not all(own and set(own) <= set(other) for own, other in zip(found.region, clock.region, strict=True)):
        return False
    pattern = "|".join(part.pattern for part in clock.wildcard.parts)
    return len({patterns.remove(pattern, variant) for variant in clock.variants}) == 1


def _clock_driven_texts(
    monitor: Monitor, samples: Sequence[Sample], shifted: Sample, name: str
) -> Iterator[MovingText]:
    """Yields the regions that held still until the browser's clock was moved on.

    That may be a shop's "Open now" or the next free slot, so only a node that is named as a clock counts as noise.
    """
    for found in moving_texts(monitor, [*samples, shifted], name):
        if len(set(found.variants[:-1])) > 1:
            continue
        ancestries = _ancestries(samples, name, found.region[:-1])
        found = replace(found, region=found.region[:-1])
        if not ancestries or not all(any(map(is_named_clock, nodes[:2])) for nodes in ancestries):
            yield replace(found, reason_to_keep="only with the browser's clock moved on, and it may be worth watching")
        else:
            whole = replace(found, wildcard=Wildcard("clock", (Part("", ".+", ""),)))
            is_value = any(name in node.values for node in ancestries[0][:1]) and monitor.values[name].select
            yield replace(whole, reason_to_keep="it is the value itself" if is_value else None)


def _ancestries(samples: Sequence[Sample], name: str, region: alignment.Region) -> list[list[Node]]:
    return [
        [one.survey.nodes[at] for at in one.survey.ancestry(one.survey.fragments[name][index].node)]
        for one, indexes in zip(samples, region, strict=True)
        for index in indexes
    ]


def _reason_to_keep(found: MovingText, spec: ValueSpec, samples: Sequence[Sample], ancestry: list[Node]) -> str | None:
    is_incidental = found.is_advert or found.wildcard.kind in ("clock", "token")
    root = next((node for node in ancestry if found.value in node.values), None)
    whole = root.text if root else "\n".join(lines(samples[0].values[found.value]))
    is_selected = spec.select or spec.rows or spec.json_path or spec.attribute
    if is_selected and (not root or root.is_complete) and "\n" not in whole:
        others = stable_words(whole) - stable_words(found.variants[0]) + found.wildcard.stable_words
        if not is_incidental or others < 1:
            return "it is the value itself"
    variants = found.variants
    if not all(variants) and ancestry and ancestry[0].group_selectors:
        # What comes and goes here may stand somewhere else in the other renderings.
        variants = [_text_of_group(one.survey, found.value, ancestry[0].group_selectors) for one in samples]
    # A time that jumps once, and isn't the present, may be a slot that was just taken.
    is_other_time = not found.shows_present and not found.is_advert and found.wildcard.is_time_of_day
    if (is_other_time or not is_incidental) and sum(one != other for one, other in pairwise(variants)) < 2:
        return "it changed only once, which may be a real change"
    return None


def _text_of_group(survey: Survey, value: str, group_selectors: tuple[str, ...]) -> str:
    fragments = survey.fragments[value]
    return " ".join(
        one.text
        for one in fragments
        if one.node is not None and survey.nodes[one.node].group_selectors == group_selectors
    )
