"""How one named value is found on a page."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from browserwatch.model.availability import must_name_an_availability
from browserwatch.model.conditions import Condition, WrittenCondition
from browserwatch.model.fields import AnyCase, JsonPath, Model, OneOrMore, Regex, Selector, in_any_case
from browserwatch.model.patterns import compile_regex

_NEEDS_DOM = ("select", "frame", "product", "attribute", "rows")
_CLASHES = {
    "product": ("select", "attribute", "json_path", "rows", "source"),
    "attribute": ("source",),
}


class ValueSpec(Model):
    select: Selector | None = None
    frame: Selector | None = None
    product: Annotated[Literal["price", "availability", "currency", "name"], AnyCase] | None = None
    attribute: str | None = None
    source: Annotated[Literal["text", "html", "response"], AnyCase] = "text"
    json_path: JsonPath | None = Field(default=None, alias="json")
    regex: Regex | None = None
    group: Annotated[int | str, Field(union_mode="left_to_right")] | None = None
    hidden: bool = False
    nth: Annotated[int, Field(ge=1)] | None = None
    type: Annotated[Literal["text", "number", "count", "exists", "list"], AnyCase] = "text"
    rows: Selector | None = None
    key: Selector | None = None
    optional: bool = False
    decimal: Literal[".", ","] | None = None
    alert: Annotated[tuple[WrittenCondition, ...], OneOrMore] = (Condition("change"),)

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"select": given}
        if isinstance(given, dict) and in_any_case(given.get("product")) == "price":
            return {"type": "number", **given}
        return given

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if (self.rows is None) != (self.key is None):
            raise ValueError("`rows` and `key` go together: `rows` finds each row and `key` its name. Give both.")
        if self.rows and self.type == "list":
            raise ValueError("A row holds one entry, so `type: list` can't go with `rows`. Remove one of them.")
        for key, others in _CLASHES.items():
            if getattr(self, key) and (clash := self.model_fields_set.intersection(others)):
                raise ValueError(f"`{key}` can't go with `{clash.pop().removesuffix('_path')}`. Remove one of them.")
        if self.source == "response" and (key_in_dom := self.dom_key):
            raise ValueError(f"`source: response` reads the raw body, where `{key_in_dom}` can't look. Use `regex`.")
        if self.type in ("count", "exists") and not (self.dom_key or self.regex or self.json_path):
            raise ValueError(f"`type: {self.type}` needs something to look for. Add `select`, `regex` or `json`.")
        if self.group is not None:
            self._group_exists()
        for condition in self.alert:
            condition.must_suit(self.type)
            if self.product == "availability" and self.type == "text" and not self.regex:
                must_name_an_availability(condition.kind, condition.operand)
        return self

    def _group_exists(self) -> None:
        if self.regex is None:
            raise ValueError("`group` picks a part of a regex match. Add `regex`, or remove `group`.")
        compiled = compile_regex(self.regex)
        if self.group not in (*range(compiled.groups + 1), *compiled.groupindex):
            raise ValueError(f"The regex has no group {self.group}. Put parentheses around the part that you want.")

    @property
    def dom_key(self) -> str | None:
        """The first of its keys that only a browser can serve."""
        return next((key for key in _NEEDS_DOM if getattr(self, key)), None)

    @property
    def may_be_absent(self) -> bool:
        return self.optional or self.type in ("count", "exists")

    @property
    def reads_response(self) -> bool:
        return self.source == "response" or (self.json_path is not None and self.dom_key is None)
