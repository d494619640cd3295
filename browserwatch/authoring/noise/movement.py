"""Lines up several renderings of one text, and finds the spots where they differ."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from browserwatch.authoring.wildcards import shape
from browserwatch.model.diffs import diff

# For each rendering, the places of the fragments that stand there.
Spot = tuple[tuple[int, ...], ...]


def spots(renderings: Sequence[Sequence[str]]) -> Iterator[Spot]:
    """Each rendering is a list of fragments, none empty or with a line break."""
    first = renderings[0]
    partners = [_partners(first, other) for other in renderings]
    steady = [place for place in range(len(first)) if all(place in partner for partner in partners)]
    fences = [
        [-1, *(partner[place] for place in steady), len(rendering)]
        for partner, rendering in zip(partners, renderings, strict=True)
    ]
    for index in range(len(steady) + 1):
        gaps = [range(fence[index] + 1, fence[index + 1]) for fence in fences]
        if any(gaps):
            for spot in _within(renderings, gaps):
                if len(set(forms(renderings, spot))) > 1:
                    yield spot


def forms(renderings: Sequence[Sequence[str]], spot: Spot) -> list[str]:
    """What each rendering shows at a spot."""
    return [" ".join(texts[place] for place in places) for texts, places in zip(renderings, spot, strict=True)]


def _partners(one: Sequence[str], other: Sequence[str]) -> dict[int, int]:
    if one == other:
        return {place: place for place in range(len(one))}
    partners, here, there = {}, 0, 0
    for line in diff("\n".join(one), "\n".join(other), context=len(one)):
        if line.kind == "same":
            partners[here] = there
        here, there = here + (line.kind != "added"), there + (line.kind != "removed")
    return partners


def _within(renderings: Sequence[Sequence[str]], gaps: list[range]) -> Iterator[Spot]:
    """Fragments of the same shape belong together. So do the rest: in order if they are equally many, else as one."""
    by_shape = defaultdict[tuple[str, int], list[int]](list)
    for texts, gap in zip(renderings, gaps, strict=True):
        seen = Counter[str]()
        for place in gap:
            seen[form := shape(texts[place])] += 1
            by_shape[form, seen[form]].append(place)
    alike = [tuple((place,) for place in places) for places in by_shape.values() if len(places) == len(gaps)]
    # The same text in another order has moved, though it hasn't changed.
    alike = [spot for spot in alike if len(set(forms(renderings, spot))) > 1]
    yield from alike
    taken = [{spot[index][0] for spot in alike} for index in range(len(gaps))]
    rest = tuple(tuple(place for place in gap if place not in used) for gap, used in zip(gaps, taken, strict=True))
    if len({len(places) for places in rest}) == 1:
        yield from (tuple((place,) for place in places) for places in zip(*rest, strict=True))
    else:
        yield rest
