"""Decides for each region that moved between renderings whether it is noise or something to keep watching."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from browserwatch.authoring.noise import alignment
from browserwatch.authoring.noise.rotation import rotations
from browserwatch.authoring.wildcards import Wildcard, stable_words, wildcard
from browserwatch.engines.browser.survey.nodes import Fragment, Node, Survey
from browserwatch.extract.values import Matches, extract
from browserwatch.model.monitor import Monitor
from browserwatch.model.text import one_line
from browserwatch.model.value_spec import ValueSpec
from browserwatch.model.values import Values, lines, same

_ADVERT = regex.compile(r"(?<![A-Za-z])(?:ads?(?![a-z])|advert|adsby|sponsor)|(?<![A-Z])Ads?(?![a-z])|Advert|Sponsor")
_ANY_TEXT = ValueSpec(optional=True)


@dataclass(frozen=True, slots=True)
class Sample:
    """One rendering. Its survey has fragments for every value."""

    values: Values
    survey: Survey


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

    @property
    def example(self) -> str:
        first, second, *_ = dict.fromkeys(self.variants)
        start = max(0, len(self.wildcard.parts[0].before) - 20)
        shown = (
            repr("…" * bool(start) + one_line(variant[start:], 60)) if variant else "nothing"
            for variant in (first, second)
        )
        return ", then ".join(shown)


def sample(monitor: Monitor, values: Values, survey: Survey) -> Sample:
    """Returns a Sample without what `ignore` already removes. A value with no fragments is split into its lines."""
    fragments = {}
    for name, value in values.items():
        written = survey.fragments.get(name) or [Fragment(line) for line in lines(value)]
        cleaned = (replace(one, text=_cleaned(monitor, one.text)) for one in written)
        fragments[name] = [replace(one, text=line) for one in cleaned for line in one.text.splitlines()]
    return Sample(values, replace(survey, fragments=fragments))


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
    is_unordered = spec.traits.is_collection or spec.rows is not None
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
        ancestries = [
            [one.survey.nodes[at] for at in one.survey.ancestry(one.survey.fragments[name][index].node)]
            for one, indexes in zip(samples, region, strict=True)
            for index in indexes
        ]
        in_advert = all(any(map(is_advert, some)) for some in ancestries)
        found = MovingText(name, region, variants, wildcard(variants), in_advert, region in rotating)
        yield replace(found, reason_to_keep=_reason_to_keep(found, spec, samples, ancestries[0]))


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
    if not is_incidental and sum(one != other for one, other in pairwise(variants)) < 2:
        return "it changed only once, which may be a real change"
    return None


def _text_of_group(survey: Survey, value: str, group_selectors: tuple[str, ...]) -> str:
    fragments = survey.fragments[value]
    return " ".join(
        one.text
        for one in fragments
        if one.node is not None and survey.nodes[one.node].group_selectors == group_selectors
    )


def _cleaned(monitor: Monitor, text: str) -> str:
    return str(extract(_ANY_TEXT, monitor.ignore, Matches([text])) or "")
