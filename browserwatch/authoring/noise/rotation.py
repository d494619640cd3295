"""Finds lists that are shuffled or drawn anew for each visit. An item that stays in one does so by chance."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from browserwatch.authoring.noise.alignment import Region
from browserwatch.authoring.wildcards import shape
from browserwatch.engines.browser.survey.nodes import Survey


@dataclass
class _Block:
    """A node's share of a value's fragments: their indexes, and their texts by the child that they are in."""

    indexes: list[int] = field(default_factory=list)
    items: dict[int | None, str] = field(default_factory=dict)
    tags: set[str] = field(default_factory=set)


def rotations(surveys: Sequence[Survey], value: str) -> Iterator[Region]:
    """Yields the region of each innermost node whose children rotate."""
    first, *others = blocks = [_blocks(survey, value) for survey in surveys]
    taken = set[int]()
    for selector in sorted(first, key=lambda selector: len(first[selector].indexes)):
        if not all(selector in other for other in others) or not taken.isdisjoint(first[selector].indexes):
            continue
        if _rotates(variants := [by_selector[selector] for by_selector in blocks]):
            taken.update(first[selector].indexes)
            yield tuple(tuple(variant.indexes) for variant in variants)


def _blocks(survey: Survey, value: str) -> dict[str, _Block]:
    blocks = defaultdict[int, _Block](_Block)
    for index, fragment in enumerate(survey.fragments[value]):
        child = None
        for at in survey.ancestry(fragment.node):
            block = blocks[at]
            block.indexes.append(index)
            block.items[child] = (block.items.get(child, "") + fragment.text + " ")[:500]
            block.tags.add("" if child is None else survey.nodes[child].tag)
            child = at
    return {
        selector: block
        for at, block in blocks.items()
        if len(block.items) > 1
        for selector in survey.nodes[at].selectors
    }


def _rotates(variants: list[_Block]) -> bool:
    texts = [tuple(variant.items.values()) for variant in variants]
    if len(set(texts)) == 1 or len(set(map(len, texts))) > 1:
        return False
    if len({tuple(sorted(items)) for items in texts}) == 1:
        return True
    # Content among adverts keeps its place, or makes up much of the list. A row with a clock keeps its shape.
    shapes = [list(map(shape, items)) for items in texts]
    stays = any(len(set(column)) == 1 for column in zip(*shapes, strict=True))
    stable = set(shapes[0]).intersection(*shapes)
    return len(variants[0].tags) == 1 and not stays and 3 * sum(item in stable for item in shapes[0]) <= len(shapes[0])
