"""What is done on a page before it is read, and sign-ins, which are made of the same steps."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from browserwatch.model.fields import AnyCase, Duration, HttpUrl, Model, Selector

_ACTIONS = ("click", "fill", "choose", "press", "hover", "goto", "wait_for", "scroll", "script")
_WAITS = ("wait_for", "wait", "sleep", "delay", "pause")
_A_TIME = re.compile(r"\d[\d.]* *[a-z]*")


class Fill(Model):
    select: Selector
    text: str


class Choose(Model):
    select: Selector
    option: str


class Step(Model):
    click: Selector | None = None
    fill: Fill | None = None
    choose: Choose | None = None
    press: str | None = None
    hover: Selector | None = None
    goto: str | None = None
    wait_for: Selector | None = None
    scroll: Annotated[Literal["bottom"], AnyCase] | None = None
    script: str | None = None
    optional: bool = False

    @model_validator(mode="before")
    @classmethod
    def _is_a_pair(cls, given: Any) -> Any:
        if isinstance(given, str):
            raise ValueError("A step is an action and its target, like `- click: button`. Add the colon and a space.")
        if isinstance(given, dict) and any(_A_TIME.fullmatch(str(given.get(key))) for key in _WAITS):
            raise ValueError(
                "There are no timed waits: the page settles before each step. "
                "Remove this one, or give `wait_for` a selector."
            )
        return given

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(getattr(self, action) is not None for action in _ACTIONS) != 1:
            raise ValueError(f"A step does exactly one of {', '.join(_ACTIONS)}. Start each step with its own dash.")
        return self

    @property
    def action(self) -> str:
        return next(action for action in _ACTIONS if getattr(self, action) is not None)

    @property
    def target(self) -> str | None:
        """The selector of the node that it acts on, if it acts on one."""
        field = self.fill or self.choose
        return field.select if field else self.click or self.hover or self.wait_for


class Login(Model):
    url: HttpUrl
    steps: tuple[Step, ...] = Field(min_length=1)
    signed_in: Selector
    timeout: Duration = 30.0
