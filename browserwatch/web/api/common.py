"""What the API's routes share: paging, field types, and the base classes of requests and responses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Query, Request
from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field

from browserwatch.web.links import current_page_link

T = TypeVar("T")
MAX_PER_PAGE = 100

Timestamp = Annotated[AwareDatetime, BeforeValidator(round)]
RawSettings = Annotated[dict[str, Any], Field(description="Keys as in monitors.yaml. A secret reads as `***`.")]
PerPage = Annotated[int, Query(ge=1, le=MAX_PER_PAGE)]
PageNumber = Annotated[int, Query(ge=1, le=10**6)]
OwnerFilter = Annotated[
    str | None, Query(description="For administrators: a user, `file` or `all`. By default, one's own and the file's.")
]


class RequestModel(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class ResponseModel(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Page(ResponseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="The address of the next page, if there is one.")


class CountedPage(Page[T], Generic[T]):
    total: int


@dataclass(frozen=True, slots=True)
class Paging:
    """The page of a list that a request asks for."""

    request: Request
    number: int
    size: int

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    def slice(self, everything: Sequence[T]) -> list[T]:
        return list(everything[self.start : self.start + self.size])

    def response(self, items: Sequence[object], total: int) -> dict[str, Any]:
        """Returns the body for one page of items, with a link to the next page."""
        next_link = current_page_link(self.request, page=self.number + 1) if self.start + self.size < total else None
        return {"items": items, "total": total, "next": next_link}

    def paginate(self, everything: Sequence[object]) -> dict[str, Any]:
        """Returns the body for this page of a whole list."""
        return self.response(self.slice(everything), len(everything))


async def _paging(request: Request, page: PageNumber = 1, per_page: PerPage = 50) -> Paging:
    return Paging(request, page, per_page)


PagingDep = Annotated[Paging, Depends(_paging)]
