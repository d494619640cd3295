"""The interface that every engine has."""

from typing import Protocol

from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Plan, Reading
from browserwatch.model.steps import Login


class Engine(Protocol):
    """A way to read pages. A monitor names one in `engine`."""

    async def warm_up(self) -> None:
        """Starts what is slow to start, without waiting for it."""

    async def read(self, monitors: list[Monitor], plans: list[Plan], login: Login | None) -> list[Reading] | Failure:
        """Loads the page that the monitors share once, and returns a reading for each, made by its plan.

        Trouble with the page is a reading with a failure. A bare Failure means that the engine itself can't work.
        """

    async def close(self) -> None:
        """Stops whatever the engine has started."""
