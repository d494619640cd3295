"""A monitor's `for_each`: where the entries come from that it makes one monitor for."""

import math
from itertools import product
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, model_validator

from browserwatch.model.fields import HttpUrl, Name, OneOrMore, Regex
from browserwatch.model.keys import DeclaredModel, Key, Secret
from browserwatch.model.placeholders import DATE_NAMES

_FORMS = "Write {VAR: [a, b]}, {csv: FILE}, {sitemap: URL} or {links: MONITOR.VALUE}."


class ForEach(DeclaredModel):
    """Exactly one source is set. Any key that isn't a field is a variable, with the list of its values."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, tuple[str, ...]]

    csv: Annotated[str | None, Key("A CSV file, relative to this one. Its columns are the variables.")] = None
    sitemap: Annotated[
        HttpUrl | None, Key("The address of a sitemap or sitemap index. It gives {{ url }}.", secret=Secret.IN_URL)
    ] = None
    links: Annotated[
        Name | None, Key("MONITOR.VALUE: a list of addresses, or rows with a `link`. It gives {{ url }}.")
    ] = None
    match: Annotated[Regex | None, Key("With `sitemap` or `links`: only addresses in which this is found.")] = None
    key: Annotated[
        tuple[str, ...], OneOrMore, Key("The variables that name each monitor. Default: those in its request.")
    ] = ()
    origins: Annotated[
        tuple[HttpUrl, ...],
        OneOrMore,
        Key("More origins, like https://shop.example, that a file or page may send the monitor's credentials to."),
    ] = ()
    max: Annotated[int, Key("How many monitors it makes at most. Default 500.")] = Field(default=500, ge=1, le=50_000)
    csv_rows: Annotated[tuple[dict[str, str], ...], Key("The variables of each row of `csv`.", internal=True)] = ()

    @model_validator(mode="before")
    @classmethod
    def _check_variables(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError(f"This must name a variable or a source. {_FORMS}")
        for name, values in given.items():
            if name == "csv_rows" or name in DATE_NAMES or not name.isidentifier():
                raise ValueError(f"`{name}` can't be a variable. Choose another name, of letters, digits and _.")
            if name in cls.model_fields:
                continue
            if not isinstance(values, list | tuple):
                raise ValueError(f"`{name}` is not a source, and has no list of values. {_FORMS}")
            if not values or not all(isinstance(one, str | int | float) and str(one).strip() for one in values):
                raise ValueError(f"`{name}` must list texts or numbers, none of them empty. For a table, use `csv`.")
        return given

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        if sum(map(bool, (self.lists, self.csv, self.sitemap, self.links))) != 1:
            raise ValueError(f"This takes exactly one source. {_FORMS}")
        if self.match and not self.is_followed:
            raise ValueError("`match` picks among the addresses of `sitemap` or `links`. Remove it.")
        if self.key and self.is_followed:
            raise ValueError("The monitors of `sitemap` and `links` are named after their addresses. Remove `key`.")
        if self.links and "." not in self.links:
            raise ValueError(f"`links` names a monitor and its value. Write it like {self.links}.VALUE.")
        if self.lists and (count := math.prod(map(len, self.lists.values()))) > self.max:
            raise ValueError(f"This makes {count:,} monitors, and `max` is {self.max:,}. Raise `max`, or list fewer.")
        return self

    @property
    def lists(self) -> dict[str, tuple[str, ...]]:
        return self.__pydantic_extra__

    @property
    def is_followed(self) -> bool:
        """Whether its entries come from a site, and so change without an edit."""
        return bool(self.sitemap or self.links)

    def entries(self) -> list[dict[str, str]]:
        """Returns the variables for each CSV row, or for each combination of the lists' values."""
        if not self.lists:
            return list(self.csv_rows)
        values = [dict.fromkeys(one) for one in self.lists.values()]
        return [dict(zip(self.lists, chosen, strict=True)) for chosen in product(*values)]
