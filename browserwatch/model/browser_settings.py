"""The `browser` section of monitors.yaml."""

from typing import Annotated

from pydantic import Field

from browserwatch.model.fields import Model


class BrowserSettings(Model):
    executable: str | None = None
    endpoint: str | None = None
    concurrency: Annotated[int, Field(ge=1, le=1000)] | None = None
    per_host: Annotated[int, Field(ge=1, le=1000)] | None = None
