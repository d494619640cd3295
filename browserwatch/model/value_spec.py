"""How one named value is found on a page."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from browserwatch.model.availability import must_name_an_availability
from browserwatch.model.conditions import Condition, WrittenCondition
from browserwatch.model.fields import AnyCase, JsonPath, OneOrMore, Regex, Selector, in_any_case
from browserwatch.model.keys import DeclaredModel, ReadingKey, names_where
from browserwatch.model.patterns import compile_regex
from browserwatch.model.units import parse_unit
from browserwatch.model.value_types import VALUE_TYPES, TypeTraits, ValueType

_CLASHES = {
    "product": ("select", "attribute", "json_path", "rows", "source"),
    "attribute": ("source",),
}


class ValueSpec(DeclaredModel):
    """One entry of a monitor's `values`. model/keys.py explains what each field declares."""

    declared_as = (ReadingKey,)

    select: Annotated[
        Selector | None,
        ReadingKey(
            "CSS, or XPath if it starts with /, ( or xpath:. Default: the whole page.",
            resets_baseline=True,
            needs_browser=True,
        ),
    ] = None
    frame: Annotated[
        Selector | None,
        ReadingKey("The selector of the iframe that holds it.", resets_baseline=True, needs_browser=True),
    ] = None
    product: Annotated[
        Annotated[Literal["price", "availability", "currency", "name"], AnyCase] | None,
        ReadingKey(
            "A fact from the page's JSON-LD, microdata or Open Graph. It needs no selector.",
            resets_baseline=True,
            needs_browser=True,
        ),
    ] = None
    attribute: Annotated[
        str | None, ReadingKey("Read this attribute, not the text.", resets_baseline=True, needs_browser=True)
    ] = None
    source: Annotated[
        Literal["text", "html", "response"],
        AnyCase,
        ReadingKey(
            "Read the visible text (default), the nodes' HTML, or the response as it was sent.",
            resets_baseline=True,
            needs_browser=False,
        ),
    ] = "text"
    json_path: Annotated[
        JsonPath | None,
        ReadingKey(
            "A JSONPath into the selected text or the response, like $.items[0].price.",
            resets_baseline=True,
            needs_browser=False,
        ),
    ] = Field(default=None, alias="json")
    regex: Annotated[
        Regex | None,
        ReadingKey(
            "Keeps the first group, or the whole match if there is none.", resets_baseline=True, needs_browser=False
        ),
    ] = None
    group: Annotated[
        Annotated[int | str, Field(union_mode="left_to_right")] | None,
        ReadingKey("The number or name of the regex's group to keep.", resets_baseline=True, needs_browser=False),
    ] = None
    hidden: Annotated[bool, ReadingKey("true: hidden nodes count too.", resets_baseline=True, needs_browser=False)] = (
        False
    )
    nth: Annotated[
        Annotated[int, Field(ge=1)] | None,
        ReadingKey(
            "Take the Nth regex match or, with no regex, the Nth node or product offer. From 1.",
            resets_baseline=True,
            needs_browser=False,
        ),
    ] = None
    type: Annotated[
        ValueType,
        AnyCase,
        ReadingKey(
            "What it is read as. Default text. In a list, order is no change.",
            resets_baseline=True,
            needs_browser=False,
        ),
    ] = "text"
    rows: Annotated[
        Selector | None,
        ReadingKey(
            "The selector of each row. `key` and `select` are looked up inside it.",
            resets_baseline=True,
            needs_browser=True,
        ),
    ] = None
    key: Annotated[
        Selector | None, ReadingKey("The selector of a row's name.", resets_baseline=True, needs_browser=False)
    ] = None
    optional: Annotated[
        bool,
        ReadingKey(
            "true: when it is missing it is null, and the check doesn't fail.",
            resets_baseline=True,
            needs_browser=False,
        ),
    ] = False
    decimal: Annotated[
        Literal[".", ","] | None,
        ReadingKey("The decimal mark, where the page leaves it open.", resets_baseline=True, needs_browser=False),
    ] = None
    unit: Annotated[
        Annotated[str, AfterValidator(parse_unit)] | None,
        ReadingKey(
            "The number's unit or currency, such as MB, ms or EUR. Default: that of its first reading.",
            resets_baseline=True,
            needs_browser=False,
        ),
    ] = None
    alert: Annotated[
        tuple[WrittenCondition, ...],
        OneOrMore,
        ReadingKey(
            "One condition or a list, any of which alerts. Default change.", resets_baseline=False, needs_browser=False
        ),
    ] = (Condition("change"),)

    @model_validator(mode="before")
    @classmethod
    def _expand_short_forms(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"select": given}
        if isinstance(given, dict) and in_any_case(given.get("product")) == "price":
            return {"type": "number", **given}
        return given

    @model_validator(mode="after")
    def _check_key_combinations(self) -> Self:
        if (self.rows is None) != (self.key is None):
            raise ValueError("`rows` and `key` go together: `rows` finds each row and `key` its name. Give both.")
        if self.rows and self.traits.is_collection:
            raise ValueError(f"A row holds one entry, so `type: {self.type}` can't go with `rows`. Remove one of them.")
        for key, others in _CLASHES.items():
            if getattr(self, key) and (clash := self.model_fields_set.intersection(others)):
                raise ValueError(f"`{key}` can't go with `{clash.pop().removesuffix('_path')}`. Remove one of them.")
        if self.source == "response" and (browser_key := self.browser_key):
            raise ValueError(f"`source: response` reads the raw body, where `{browser_key}` can't look. Use `regex`.")
        if self.traits.is_tally and not (self.browser_key or self.regex or self.json_path):
            raise ValueError(f"`type: {self.type}` needs something to look for. Add `select`, `regex` or `json`.")
        if self.unit and self.type != "number":
            raise ValueError("Only a number has a `unit`. Add `type: number`, or remove `unit`.")
        if self.group is not None:
            self._check_group()
        for condition in self.alert:
            condition.must_suit(self.type)
            if self.product == "availability" and self.type == "text" and not self.regex:
                must_name_an_availability(condition.kind, condition.operand)
        return self

    def _check_group(self) -> None:
        if self.regex is None:
            raise ValueError("`group` picks a part of a regex match. Add `regex`, or remove `group`.")
        compiled = compile_regex(self.regex)
        if self.group not in (*range(compiled.groups + 1), *compiled.groupindex):
            raise ValueError(f"The regex has no group {self.group}. Put parentheses around the part that you want.")

    @property
    def traits(self) -> TypeTraits:
        return VALUE_TYPES[self.type]

    @property
    def browser_key(self) -> str | None:
        """The first key that is set and needs a browser, or None."""
        return next((key for key in _BROWSER_KEYS if self.is_set(key)), None)

    @property
    def baseline_digest(self) -> str:
        """A digest of the keys that say what is read. It is one part of `Monitor.baseline_digests`."""
        return self.fingerprint(_BASELINE_KEYS)

    @property
    def is_whole_page(self) -> bool:
        """Whether it is all of the page's text, as opposed to a value that the user has picked out."""
        return self.type == "text" and not (self.browser_key or self.regex or self.json_path)

    @property
    def may_be_absent(self) -> bool:
        """Whether a page on which nothing matches still gives a value."""
        return self.optional or self.traits.is_tally

    @property
    def reads_response(self) -> bool:
        """Whether it is read from the response's body, and not from the rendered page."""
        return self.source == "response" or (self.json_path is not None and self.browser_key is None)


_BASELINE_KEYS = names_where(ValueSpec, resets_baseline=True)
_BROWSER_KEYS = names_where(ValueSpec, needs_browser=True)
