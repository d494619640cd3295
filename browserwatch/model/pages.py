"""The `pages` key, which makes a monitor read all the pages of a listing."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from browserwatch.model import limits
from browserwatch.model.fields import Selector
from browserwatch.model.keys import DeclaredModel, Key


class Pages(DeclaredModel):
    """How to get from one page of a listing to the next."""

    next: Annotated[Selector, Key("The selector of the link or button that shows the next page, or loads more.")]
    max: Annotated[
        Annotated[int, Field(ge=1, le=limits.MAX_PAGES)] | None,
        Key(f"It stops after this many pages. Without it, more than {limits.PAGES} pages fail the check."),
    ] = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_common_mistakes(cls, given: Any) -> Any:
        if isinstance(given, str | int | list):
            raise ValueError(
                'Write it like `pages: {next: "a[rel=next]", max: 20}`. For a list of addresses, use `for_each`.'
            )
        return given
