"""The wiped tabs that one browser instance keeps for reuse."""

from browserwatch.engines.browser.page.tab import Tab


class IdleTabs:
    """Holds tabs, oldest first. A tab can be reused only by a visit with an equal reuse key."""

    def __init__(self) -> None:
        self._keys: dict[Tab, object] = {}

    def __len__(self) -> int:
        return len(self._keys)

    def add(self, tab: Tab, reuse_key: object) -> None:
        self._keys[tab] = reuse_key

    def take(self, reuse_key: object, host: str) -> Tab | None:
        """Removes and returns a suitable tab, preferring one that last showed `host`: its scripts are compiled."""
        suitable = [tab for tab, key in self._keys.items() if key == reuse_key and not tab.traffic.in_flight]
        best = next((tab for tab in suitable if tab.host == host), suitable[0] if suitable else None)
        if best:
            self.remove(best)
        return best

    def take_oldest(self) -> Tab:
        self.remove(oldest := next(iter(self._keys)))
        return oldest

    def remove(self, tab: Tab) -> bool:
        """Returns whether the tab was here."""
        return self._keys.pop(tab, None) is not None
