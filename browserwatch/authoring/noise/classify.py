"""Judges each spot that moved between renderings: is it noise, or something that the monitor is there to see?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from browserwatch.authoring.noise import movement
from browserwatch.authoring.noise.rotation import rotations
from browserwatch.authoring.wildcards import Wildcard, lasting_words, wildcard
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
class Disturbance:
    value: str
    spot: movement.Spot
    forms: list[str]
    wildcard: Wildcard
    is_advert: bool
    rotates: bool
    # Why it must not be hidden, if it mustn't.
    objection: str | None = None

    @property
    def example(self) -> str:
        first, second, *_ = dict.fromkeys(self.forms)
        start = max(0, len(self.wildcard.parts[0].before) - 20)
        shown = (
            repr("…" * bool(start) + one_line(form[start:], 60)) if form else "nothing" for form in (first, second)
        )
        return ", then ".join(shown)


def sample(monitor: Monitor, values: Values, survey: Survey) -> Sample:
    """Leaves out what `ignore` already does, and takes the lines of a value that wasn't read from a node's text."""
    fragments = {}
    for name, value in values.items():
        written = survey.fragments.get(name) or [Fragment(line) for line in lines(value)]
        cleaned = (replace(one, text=_cleaned(monitor, one.text)) for one in written)
        fragments[name] = [replace(one, text=line) for one in cleaned for line in one.text.splitlines()]
    return Sample(values, replace(survey, fragments=fragments))


def moving_values(readings: Sequence[Values]) -> list[str]:
    return [name for name, value in readings[0].items() if not all(same(value, other[name]) for other in readings)]


def is_prose(spec: ValueSpec) -> bool:
    """Text that may carry noise along. Any other value has been narrowed to just what is wanted."""
    return spec.traits.is_verbatim and not (spec.regex or spec.product)


def is_advert(node: Node) -> bool:
    return node.whole and any(map(_ADVERT.search, node.kinds))


def disturbances(monitor: Monitor, samples: Sequence[Sample], name: str) -> Iterator[Disturbance]:
    texts = [[fragment.text for fragment in one.survey.fragments[name]] for one in samples]
    spec = monitor.values[name]
    is_unordered = spec.traits.is_collection or spec.rows is not None
    rotating = [] if is_unordered else list(rotations([one.survey for one in samples], name))
    orders = []
    for index, some in enumerate(texts):
        rest = set(range(len(some))).difference(*(spot[index] for spot in rotating))
        orders.append(sorted(rest, key=some.__getitem__ if is_unordered else int))
    changes = [
        tuple(tuple(order[at] for at in places) for order, places in zip(orders, spot, strict=True))
        for spot in movement.spots([[some[at] for at in order] for some, order in zip(texts, orders, strict=True)])
    ]
    for spot in (*rotating, *changes):
        forms = movement.forms(texts, spot)
        lineages = [
            [one.survey.nodes[at] for at in one.survey.lineage(one.survey.fragments[name][place].node)]
            for one, places in zip(samples, spot, strict=True)
            for place in places
        ]
        in_advert = all(any(map(is_advert, some)) for some in lineages)
        found = Disturbance(name, spot, forms, wildcard(forms), in_advert, spot in rotating)
        yield replace(found, objection=_objection(found, spec, samples, lineages[0]))


def _objection(found: Disturbance, spec: ValueSpec, samples: Sequence[Sample], lineage: list[Node]) -> str | None:
    is_incidental = found.is_advert or found.wildcard.kind in ("clock", "token")
    root = next((node for node in lineage if found.value in node.values), None)
    whole = root.text if root else "\n".join(lines(samples[0].values[found.value]))
    is_singled_out = spec.select or spec.rows or spec.json_path or spec.attribute
    if is_singled_out and (not root or root.whole) and "\n" not in whole:
        others = lasting_words(whole) - lasting_words(found.forms[0]) + found.wildcard.lasting_words
        if not is_incidental or others < 1:
            return "it is the value itself"
    forms = found.forms
    if not all(forms) and lineage and lineage[0].kinds:
        # What comes and goes here may stand somewhere else in the other renderings.
        forms = [_text_of_kind(one.survey, found.value, lineage[0].kinds) for one in samples]
    if not is_incidental and sum(one != other for one, other in pairwise(forms)) < 2:
        return "it changed only once, which may be a real change"
    return None


def _text_of_kind(survey: Survey, value: str, kinds: tuple[str, ...]) -> str:
    fragments = survey.fragments[value]
    return " ".join(one.text for one in fragments if one.node is not None and survey.nodes[one.node].kinds == kinds)


def _cleaned(monitor: Monitor, text: str) -> str:
    return str(extract(_ANY_TEXT, monitor.ignore, Matches([text])) or "")
