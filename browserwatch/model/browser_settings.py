"""The `browser` section of monitors.yaml."""

from typing import Annotated

from pydantic import Field

from browserwatch.model.keys import DeclaredModel, Key, Secret


class BrowserSettings(DeclaredModel):
    """Which Chromium is used, and how many pages it opens at once."""

    executable: Annotated[str | None, Key("The Chromium to start. Default: the first that is found.")] = None
    endpoint: Annotated[
        str | None, Key("The DevTools address of a Chromium that is already running.", secret=Secret.IN_URL)
    ] = None
    concurrency: Annotated[
        Annotated[int, Field(ge=1, le=1000)] | None,
        Key("How many pages are open at once. Default: by cores and memory."),
    ] = None
    per_host: Annotated[Annotated[int, Field(ge=1, le=1000)] | None, Key("How many of them may be of one host.")] = None
