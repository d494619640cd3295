"""What a page shows, node by node: the ground for picking, finding and quieting values."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from browserwatch.model.secrets import Secrets

# What js/traits.js charges for a step that counts siblings.
POSITION_COST = 20


@dataclass(frozen=True, slots=True)
class Node:
    # Its parent's place in the survey, which is before its own.
    parent: int | None = None
    tag: str = "div"
    # If not `whole`, only the start of its text.
    text: str = ""
    whole: bool = True
    # Its text as a number is read from it, if it has digits: raised cents joined, struck amounts left out.
    amount: str = ""
    lang: str = ""
    # Selectors that match it alone, best first, each with a cost that is lower the likelier it is to last.
    selectors: dict[str, float] = field(default_factory=dict)
    # The same, resting on a label inside it. They suit a number beside that label, and not its text.
    by_own_label: dict[str, float] = field(default_factory=dict)
    # Selectors for it and all others of its kind.
    kinds: tuple[str, ...] = ()
    # In a table's cell: the `rows`, `key` and `select` that read its whole column.
    column: dict[str, str] = field(default_factory=dict)
    # The values that are read from this very node.
    values: tuple[str, ...] = ()
    # Whether it has its lines to itself.
    is_block: bool = False
    visible: bool = True
    excluded: bool = False
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0

    @property
    def selector(self) -> str:
        return next(iter(self.selectors))

    @property
    def cost(self) -> float:
        return self.selectors[self.selector]


@dataclass(frozen=True, slots=True)
class Fragment:
    """A run of a value's text, and the node that it is written in."""

    text: str
    node: int | None = None
    ends_line: bool = True


@dataclass(frozen=True, slots=True)
class Survey:
    nodes: list[Node] = field(default_factory=list)
    fragments: dict[str, list[Fragment]] = field(default_factory=dict)
    height: int = 0

    def lineage(self, place: int | None) -> Iterator[int]:
        """A node's place, then those of its ancestors."""
        while place is not None:
            yield place
            place = self.nodes[place].parent

    def readable(self) -> Iterator[tuple[int, Node]]:
        """The nodes that a value could be read from, and whose text is known in full."""
        for place, node in enumerate(self.nodes):
            if node.visible and node.whole and node.text and node.selectors and not node.excluded:
                yield place, node

    def masked(self, secrets: Secrets) -> "Survey":
        """For a page that repeats a secret. A selector that holds one gives way to the next best, or to none."""
        mask = secrets.mask_page_text

        def clean(selectors: dict[str, float]) -> dict[str, float]:
            return {selector: cost for selector, cost in selectors.items() if mask(selector) == selector}

        nodes = [
            replace(
                node,
                text=mask(node.text),
                amount=mask(node.amount),
                selectors=clean(node.selectors),
                by_own_label=clean(node.by_own_label),
                column=node.column if all(mask(one) == one for one in node.column.values()) else {},
                kinds=tuple(kind for kind in node.kinds if mask(kind) == kind),
            )
            for node in self.nodes
        ]
        fragments = {name: [replace(one, text=mask(one.text)) for one in some] for name, some in self.fragments.items()}
        return Survey(nodes, fragments, self.height)


def as_exclusion(selector: str) -> str:
    """One that ends in a bare tag would also hide a second such node, and with it a real change."""
    if not re.search(r"(?:^|[ /])[a-z][a-z\d]*$", selector):
        return selector
    return selector + ("[last()=1]" if selector.startswith("/") else ":only-of-type")


def joined(surveys: Iterable[Survey]) -> Survey:
    """A page and its frames as one."""
    nodes, fragments = list[Node](), dict[str, list[Fragment]]()
    for survey in surveys:
        start = len(nodes)
        nodes += [replace(node, parent=_moved(node.parent, start)) for node in survey.nodes]
        for name, some in survey.fragments.items():
            fragments[name] = [replace(one, node=_moved(one.node, start)) for one in some]
    return Survey(nodes, fragments)


def _moved(place: int | None, by: int) -> int | None:
    return None if place is None else place + by
