"""What the API's routes share: paging, times and the bases of their bodies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Query, Request
from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field

from browserwatch.web.links import same_page

T = TypeVar("T")
MAX_PER_PAGE = 100

Time = Annotated[AwareDatetime, BeforeValidator(round)]
Settings = Annotated[dict[str, Any], Field(description="Keys as in monitors.yaml. A secret reads as `***`.")]
PerPage = Annotated[int, Query(ge=1, le=MAX_PER_PAGE)]
PageNumber = Annotated[int, Query(ge=1, le=10**6)]
OwnerFilter = Annotated[
    str | None, Query(description="For administrators: a user, `file` or `all`. By default, one's own and the file's.")
]


class Body(BaseModel):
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
    request: Request
    number: int
    size: int

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    def cut(self, everything: Sequence[T]) -> list[T]:
        return list(everything[self.start : self.start + self.size])

    def answer(self, items: Sequence[object], total: int) -> dict[str, Any]:
        following = same_page(self.request, page=self.number + 1) if self.start + self.size < total else None
        return {"items": items, "total": total, "next": following}

    def of(self, everything: Sequence[object]) -> dict[str, Any]:
        return self.answer(self.cut(everything), len(everything))


async def _paging(request: Request, page: PageNumber = 1, per_page: PerPage = 50) -> Paging:
    return Paging(request, page, per_page)


Paged = Annotated[Paging, Depends(_paging)]
