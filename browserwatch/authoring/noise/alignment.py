"""Lines up several renderings of one text, and finds the regions where they differ."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from browserwatch.authoring.wildcards import shape
from browserwatch.model.diffs import diff

# For each rendering, the indexes of the fragments in the region.
Region = tuple[tuple[int, ...], ...]


def regions(renderings: Sequence[Sequence[str]]) -> Iterator[Region]:
    """Yields the regions that differ. Each rendering is a list of fragments, none empty or with a line break."""
    first = renderings[0]
    matches = [_matching_fragments(first, other) for other in renderings]
    steady = [index for index in range(len(first)) if all(index in match for match in matches)]
    bounds = [
        [-1, *(match[index] for index in steady), len(rendering)]
        for match, rendering in zip(matches, renderings, strict=True)
    ]
    for number in range(len(steady) + 1):
        gaps = [range(bound[number] + 1, bound[number + 1]) for bound in bounds]
        if any(gaps):
            for region in _split_gap(renderings, gaps):
                if len(set(variants(renderings, region))) > 1:
                    yield region


def variants(renderings: Sequence[Sequence[str]], region: Region) -> list[str]:
    """Returns the text of a region in each rendering."""
    return [" ".join(texts[index] for index in indexes) for texts, indexes in zip(renderings, region, strict=True)]


def _matching_fragments(one: Sequence[str], other: Sequence[str]) -> dict[int, int]:
    if one == other:
        return {index: index for index in range(len(one))}
    matches, here, there = {}, 0, 0
    for line in diff("\n".join(one), "\n".join(other), context=len(one)):
        if line.kind == "same":
            matches[here] = there
        here, there = here + (line.kind != "added"), there + (line.kind != "removed")
    return matches


def _split_gap(renderings: Sequence[Sequence[str]], gaps: list[range]) -> Iterator[Region]:
    """Pairs up fragments of the same shape. The rest pair up in order if they are equally many, or else form one."""
    by_shape = defaultdict[tuple[str, int], list[int]](list)
    for texts, gap in zip(renderings, gaps, strict=True):
        seen = Counter[str]()
        for index in gap:
            seen[variant := shape(texts[index])] += 1
            by_shape[variant, seen[variant]].append(index)
    alike = [tuple((index,) for index in indexes) for indexes in by_shape.values() if len(indexes) == len(gaps)]
    # The same text in another order has moved, though it hasn't changed.
    alike = [region for region in alike if len(set(variants(renderings, region))) > 1]
    yield from alike
    taken = [{region[number][0] for region in alike} for number in range(len(gaps))]
    rest = tuple(tuple(index for index in gap if index not in used) for gap, used in zip(gaps, taken, strict=True))
    if len({len(indexes) for indexes in rest}) == 1:
        yield from (tuple((index,) for index in indexes) for indexes in zip(*rest, strict=True))
    else:
        yield rest
