"""Leaves out of whole-page text what differs between the renderings of one check.

A line that every rendering has is steady. Each other line is paired with its forms in the other renderings, and only
the words in which those differ are noise. So a price stays watched beside a random number on the same line.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_

from rapidfuzz import fuzz, process

from browserwatch.checks.noise.words import NoisyLine, noisy_line
from browserwatch.model.request_keys import without_numbers

# Past this many, lines are paired in order, since finding the likest for each takes quadratic time.
_MAX_SEARCHED = 300
_COMPARED_CHARACTERS = 300
_ALIKE_PERCENT = 70

# A line, and how many equal lines come before it.
_Line = tuple[str, int]


@dataclass(frozen=True, slots=True)
class Denoised:
    # The baseline with its noise worded as in the last rendering. It equals that if nothing else differs.
    baseline: str
    left_out: list[str]


def without_noise(baseline: str, renderings: Sequence[str]) -> Denoised:
    """Compares the baseline with the last of two or more renderings."""
    texts = [text.split("\n") for text in renderings]
    old, last = _numbered(baseline.split("\n")), _numbered(texts[-1])
    steady = set(_numbered(list(reduce(and_, map(Counter, texts)).elements())))
    others = [_numbered(text) for text in texts[:-1]]
    shuffled = {line for other in others for line in _reordered(other, last, steady)}
    anchors = (steady & set(old)) - shuffled

    pairings = [_paired(last, other, steady, anchors) for other in others]
    noisy = {
        line: noisy_line(line[0], [pairing[line][0] if line in pairing else "" for pairing in pairings])
        for line in last
        if line not in steady
    }
    left_out = [words for one in noisy.values() for words in one.noise()]
    left_out += [
        line[0] for other, pairing in zip(others, pairings, strict=True) for line in _unpaired(other, steady, pairing)
    ]
    left_out += [f"the order of “{line[0]}”" for line in last if line in shuffled]

    if _reordered(old, last, anchors):
        return Denoised(baseline, left_out)  # lines that hold still between renderings have moved
    return Denoised("\n".join(_aligned(old, last, others, noisy, steady, anchors)), left_out)


def _aligned(
    old: list[_Line],
    last: list[_Line],
    others: list[list[_Line]],
    noisy: dict[_Line, NoisyLine],
    steady: set[_Line],
    anchors: set[_Line],
) -> Iterator[str]:
    """Yields the last rendering's lines, with the baseline's in place of whatever has really changed."""
    partners = _paired(last, old, steady, anchors)
    # A line that is all noise has no words by which to know its earlier form, so it stands for any line in its place.
    partners = {line: partner for line, partner in partners.items() if not noisy[line].is_all_noise}
    seen = {line for text in (last, *others) for line in text}
    accounted_for = seen | set(partners.values())
    gone = _by_place(old, anchors, lambda line: line not in accounted_for)
    rotating = [_by_place(last, anchors, lambda line: line in noisy and noisy[line].is_all_noise)]
    rotating += [_by_place(other, anchors, lambda line: line not in steady) for other in others]

    def really_gone(place: _Line | None) -> Iterator[str]:
        counts = [len(by_place[place]) for by_place in rotating]
        if not (min(counts) and len(gone[place]) <= max(counts)):
            yield from (line[0] for line in gone[place])

    yield from really_gone(None)
    in_old = set(old)
    for line in last:
        if line in partners:
            yield noisy[line].updated(partners[line][0])
        elif line in in_old or (line in noisy and noisy[line].is_all_noise):
            yield line[0]
        if line in anchors:
            yield from really_gone(line)


def _numbered(lines: list[str]) -> list[_Line]:
    counts, numbered = Counter[str](), []
    for line in lines:
        numbered.append((line, counts[line]))
        counts[line] += 1
    return numbered


def _reordered(one: list[_Line], other: list[_Line], shared: set[_Line]) -> list[_Line]:
    """Returns the shared lines that stand at another place among the shared lines."""
    first, second = ([line for line in text if line in shared] for text in (one, other))
    return [line for line, beside in zip(first, second, strict=True) if line[0] != beside[0]]


def _by_place(
    text: list[_Line], anchors: set[_Line], is_wanted: Callable[[_Line], bool]
) -> defaultdict[_Line | None, list[_Line]]:
    """Groups the wanted lines by the anchor that they follow."""
    groups, place = defaultdict[_Line | None, list[_Line]](list), None
    for line in text:
        if line in anchors:
            place = line
        elif is_wanted(line):
            groups[place].append(line)
    return groups


def _paired(last: list[_Line], other: list[_Line], steady: set[_Line], anchors: set[_Line]) -> dict[_Line, _Line]:
    """Returns the other text's form of each unsteady line: an equal line, the likest one, or the one in its place."""
    in_other = set(other)
    pairs = {line: line for line in last if line not in steady and line in in_other}
    ours = [line for line in last if line not in steady and line not in pairs]
    theirs = [line for line in other if line not in steady and line not in pairs]
    if max(len(ours), len(theirs)) <= _MAX_SEARCHED:
        pairs |= _likest(ours, theirs)
    taken, left = set(pairs.values()), set(theirs)
    their_places = _by_place(other, anchors, lambda line: line in left and line not in taken)
    unpaired = set(ours) - pairs.keys()
    for place, lines in _by_place(last, anchors, unpaired.__contains__).items():
        pairs |= zip(lines, their_places[place], strict=False)
    return pairs


def _likest(ours: list[_Line], theirs: list[_Line]) -> dict[_Line, _Line]:
    """Pairs lines that are much alike, the likest first. Digits are what usually moves, so they count for little."""
    samples = [[_sample(line[0]) for line in text] for text in (ours, theirs)]
    scored = [
        (-score, abs(index - other), index, other)
        for index, sample in enumerate(samples[0])
        for _, score, other in process.extract(
            sample, samples[1], scorer=fuzz.ratio, score_cutoff=_ALIKE_PERCENT, limit=None
        )
    ]
    pairs, taken = dict[_Line, _Line](), set[int]()
    for *_, index, other in sorted(scored):
        if ours[index] not in pairs and other not in taken:
            pairs[ours[index]] = theirs[other]
            taken.add(other)
    return pairs


def _sample(line: str) -> str:
    return without_numbers(line[:_COMPARED_CHARACTERS])


def _unpaired(other: list[_Line], steady: set[_Line], pairs: dict[_Line, _Line]) -> list[_Line]:
    taken = set(pairs.values())
    return [line for line in other if line not in steady and line not in taken]
