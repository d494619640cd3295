"""How much work one user may ask for in a minute."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from browserwatch.accounts.rate_limits import Rate
from browserwatch.model.users import RequestError, User
from browserwatch.service.service import Service

_TESTS_PER_MINUTE = 5
_RENDERINGS_AT_ONCE = 4


class Allowances:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._work = Rate("edits, checks, previews and posted snapshots", 60)
        self._tests = Rate("test messages", 60)
        self._rendering = Counter[str]()

    def spend(self, user: User) -> None:
        """For whatever loads a page or may raise an alert. An edit does, by making its monitor due."""
        if not user.admin:
            self._work.spend(user.name, self._service.config.settings.server.limits.per_minute, self._service.clock())

    def spend_test(self, user: User) -> None:
        self._tests.spend(user.name, _TESTS_PER_MINUTE, self._service.clock())

    @contextmanager
    def rendering(self, user: User) -> Iterator[None]:
        if self._rendering[user.name] >= _RENDERINGS_AT_ONCE:
            said = f"{_RENDERINGS_AT_ONCE} previews of yours are under way. Wait for one to end."
            raise RequestError("rate_limited", said, retry_after=1)
        self.spend(user)
        self._rendering[user.name] += 1
        try:
            yield
        finally:
            self._rendering[user.name] -= 1
