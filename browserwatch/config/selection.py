"""Picks monitors by the names and globs that a command is given. A parent's name stands for its children too."""

from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase

from browserwatch.config.explain import nearest
from browserwatch.model.errors import UserError


def select(patterns: Iterable[str] | None, known: Iterable[str], parents: Collection[str] = ()) -> list[str]:
    """Returns the names that match, in the order of `known`. Each pattern must match something."""
    names = list(known)
    if not patterns:
        return names
    chosen = set[str]()
    for pattern in patterns:
        if not (found := matching(pattern, names, parents)):
            raise UserError(f"No monitor matches {pattern!r}. {nearest(pattern, names)}")
        chosen.update(found)
    return [name for name in names if name in chosen]


def matching(pattern: str, names: list[str], parents: Collection[str]) -> list[str]:
    """Returns the names that a pattern stands for. One that is a monitor's name is no glob."""
    is_exact = pattern in parents or pattern in names

    def matches(name: str) -> bool:
        return name == pattern if is_exact else fnmatchcase(name, pattern)

    # A name that a user chose on the web holds no colon, so what stands before one is always a parent's.
    return [
        name
        for name in names
        if matches(name) or any((one in parents or "/" in one) and matches(one) for one in possible_parents(name))
    ]


def possible_parents(name: str) -> Iterator[str]:
    """Yields what stands before each colon in a name."""
    return (name[:place] for place, character in enumerate(name) if character == ":") if ":" in name else iter(())
