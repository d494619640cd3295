"""Finds a product's price, availability, currency or name in the data that a page publishes about it."""

import html
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from browserwatch.model.availability import availability_name, local_name
from browserwatch.model.errors import ReadError

Thing = dict[str, Any]

_OPEN_GRAPH = {
    "price": ("product:sale_price:amount", "product:price:amount", "og:price:amount"),
    "currency": ("product:price:currency", "og:price:currency"),
    "availability": ("product:availability", "og:availability"),
    "name": ("og:title",),
}
# Where a page keeps the thing that it is about. Related and recommended products hang from other properties.
_LEADS_TO_SUBJECT = ("@graph", "mainEntity", "about", "object")
_FORMER_PRICES = ("StrikethroughPrice", "ListPrice", "MSRP", "SRP")


@dataclass(frozen=True, slots=True)
class ProductData:
    json_ld: list[str] = field(default_factory=list)
    # Top-level items, in the shape that JSON-LD would give them.
    microdata: list[Thing] = field(default_factory=list)
    open_graph: dict[str, str] = field(default_factory=dict)


def product_facts(data: ProductData, fact: str) -> list[str | int | float]:
    """Returns the distinct answers from the best source that has any."""
    for things in ([_parse_json_ld(block) for block in data.json_ld], data.microdata):
        try:
            found = _from_things(things, fact)
        except RecursionError:
            raise ReadError("too_large", "The product data is nested too deeply. Use `select` instead.") from None
        if found:
            break
    else:
        found = [data.open_graph[name] for name in _OPEN_GRAPH[fact] if data.open_graph.get(name)][:1]
    return list(dict.fromkeys(_normalise_fact(answer, fact) for answer in found))


def _parse_json_ld(block: str) -> Any:
    block = block.strip().removeprefix("//").removeprefix("<![CDATA[").removesuffix("]]>").removesuffix("//")
    try:
        return json.loads(block.strip().rstrip(";"), strict=False)
    except (ValueError, RecursionError):
        return None  # shops often ship a broken block beside a good one


def _from_things(documents: list[Any], fact: str) -> list[Any]:
    things = list(_subjects(documents))
    by_id = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str) and len(thing) > 1}
    products = [thing for thing in things if _has_type(thing, "Product", "ProductGroup") or "offers" in thing]
    if fact == "name":
        found = [product.get("name") for product in products]
    else:
        offers = [offer for product in products for offer in _offers(product, by_id)]
        offers = offers or [thing for thing in things if _has_type(thing, "Offer", "AggregateOffer")]
        found = [answer for offer in offers for answer in _from_offer(offer, fact)]
    scalars = (_as_list(answer) for answer in found)
    answers = [one.get("@id", one.get("@value")) if isinstance(one, dict) else one for some in scalars for one in some]
    return [answer for answer in answers if type(answer) in (str, int, float) and answer != ""]


def _subjects(node: Any) -> Iterator[Thing]:
    for thing in _as_list(node):
        if isinstance(thing, list):
            yield from _subjects(thing)
        elif isinstance(thing, dict):
            yield thing
            for name in _LEADS_TO_SUBJECT:
                yield from _subjects(thing.get(name))


def _offers(product: Thing, by_id: dict[str, Thing]) -> Iterator[Thing]:
    for offer in _things(product.get("offers")):
        offer = by_id.get(str(offer.get("@id")), {}) | offer
        yield offer
        yield from _things(offer.get("offers"))
    if "offers" not in product:
        for variant in _things(product.get("hasVariant")):
            yield from _offers(variant, by_id)


def _from_offer(offer: Thing, fact: str) -> list[Any]:
    name = {"currency": "priceCurrency"}.get(fact, fact)
    if offer.get(name) not in (None, ""):
        return [offer[name]]
    if fact == "price" and "lowPrice" in offer:
        return [offer["lowPrice"], offer.get("highPrice")]
    details = _things(offer.get("priceSpecification"))
    return [detail.get(name) for detail in details if not str(detail.get("priceType")).endswith(_FORMER_PRICES)]


def _as_list(node: Any) -> list[Any]:
    return node if isinstance(node, list) else [] if node is None else [node]


def _things(node: Any) -> list[Thing]:
    return [thing for thing in _as_list(node) if isinstance(thing, dict)]


def _has_type(thing: Thing, *types: str) -> bool:
    return any(local_name(str(kind)) in types for kind in _as_list(thing.get("@type")))


def _normalise_fact(answer: str | int | float, fact: str) -> str | int | float:
    if not isinstance(answer, str):
        return answer
    if fact == "availability":
        return availability_name(answer)
    return html.unescape(answer).strip()
