"""Remembers the items that have left a value, so that the condition `new` doesn't fire when one comes back.

Those that are still there are in the baseline. The others are kept as short digests, beside the monitor's state and
not in it, since metrics load every state.
"""

import hashlib
from dataclasses import dataclass

from browserwatch.model import limits
from browserwatch.model.monitor import Monitor
from browserwatch.model.values import Value, items

_DIGEST_BYTES = 6
_DIGEST_LENGTH = 2 * _DIGEST_BYTES


@dataclass(frozen=True, slots=True)
class DepartedItems:
    """The items, row keys or lines that a value once had."""

    # Digests of equal length, one after another. Those that left longest ago come first.
    digests: str = ""

    def unknown_among(self, candidates: list[str]) -> list[str]:
        """Returns the candidates that are not among these."""
        known = set(self._split()) if candidates else set()
        return [item for item in candidates if _digest(item) not in known]

    def after(self, old: Value, new: Value) -> "DepartedItems":
        """Returns these with the items that have just left, and without those that have come back."""
        before, now = items(old), items(new)
        back = set(map(_digest, set(now).difference(before)))
        gone = map(_digest, sorted(set(before).difference(now)))
        kept = dict.fromkeys([*(one for one in self._split() if one not in back), *gone])
        return DepartedItems("".join(list(kept)[-limits.DEPARTED_ITEMS :]))

    def _split(self) -> list[str]:
        return [self.digests[at : at + _DIGEST_LENGTH] for at in range(0, len(self.digests), _DIGEST_LENGTH)]


def memory_key(monitor: Monitor, name: str) -> str:
    """Returns the key of a value's departed items. It outlasts a rename, and an edit that leaves the items alike."""
    digest = monitor.baseline_digests[name]
    return digest.removesuffix(Monitor.value_digest_in(digest)) + monitor.values[name].items_digest


def _digest(item: str) -> str:
    return hashlib.blake2b(item.encode(errors="replace"), digest_size=_DIGEST_BYTES).hexdigest()
