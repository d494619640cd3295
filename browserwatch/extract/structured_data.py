"""Parses a page's JSON-LD, microdata and Open Graph tags into products with offers."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from browserwatch.model.availability import local_name, read_availability
from browserwatch.model.errors import ReadError
from browserwatch.model.text import one_line

Thing = dict[str, Any]
Written = str | int | float

# Where a page keeps the thing that it is about. Related and recommended products hang from other properties.
_LEADS_TO_SUBJECT = ("@graph", "mainentity", "about", "object")
_FORMER_PRICES = ("StrikethroughPrice", "ListPrice", "MSRP", "SRP", "RegularPrice", "InvoicePrice")
# A price with one of these is for a kilogram, for members or for delivery.
_SPECIAL_PRICE_KEYS = ("referencequantity", "validformembertier", "appliestodeliverymethod", "pricecomponenttype")
_IDENTIFIERS = ("sku", "mpn", "productid", "gtin", "gtin8", "gtin12", "gtin13", "gtin14")
_VARIANT_TRAITS = ("color", "size", "material", "pattern")
_WRAPPING = re.compile(r"<!\[CDATA\[|^[ \t]*//[^\n{]*", re.MULTILINE)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[]}])', re.DOTALL)


@dataclass(frozen=True, slots=True)
class ProductData:
    """What js/products.js collected from a page."""

    json_ld: list[str] = field(default_factory=list)
    # Top-level items, in the shape that JSON-LD would give them.
    microdata: list[Thing] = field(default_factory=list)
    open_graph: dict[str, str] = field(default_factory=dict)
    heading: str = ""
    # The page's address as it was loaded, as its scripts have since made it, and as it names itself.
    address: str = ""
    current_address: str = ""
    canonical: str = ""
    # The visible lines that may hold one of the data's prices, from the heading on, each with its font size.
    shown_prices: list[tuple[str, float]] = field(default_factory=list)
    # InStock or OutOfStock, if the page says so in words.
    shown_availability: str = ""


@dataclass(frozen=True, slots=True)
class Offer:
    """One way to buy a product: a variant, a seller, or one end of a range of prices."""

    prices: tuple[Written, ...] = ()
    currency: str = ""
    availability: str | None = None
    # What an address could name it by.
    urls: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Product:
    """One description of a product. A page may have several of the same product."""

    # The format, and the number of the script or item that holds it.
    format: str
    block: int
    offers: tuple[Offer, ...]
    name: str = ""
    urls: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    # The product group that it is a variant of.
    group: str = ""
    # The data itself says that the page is about it.
    is_main: bool = False


def parse_products(data: ProductData) -> list[Product]:
    """Returns every product that the page could be about: those in JSON-LD, then microdata, then Open Graph."""
    try:
        products = _products("JSON-LD", [_parse_json_ld(block) for block in data.json_ld])
        products += _products("microdata", [_with_plain_keys(item) for item in data.microdata])
    except RecursionError:
        raise ReadError("too_large", "The product data is nested too deeply. Use `select` instead.") from None
    return [*products, _open_graph_product(data.open_graph)]


def _parse_json_ld(block: str) -> Any:
    """Parses a script as leniently as search engines do. Shops often ship a broken one beside a good one."""
    block = _WRAPPING.sub("", block)
    if start := re.search(r"[\[{]", block):
        block = block[start.start() :]
        for attempt in (str, _without_last_commas, html.unescape):
            try:
                return _with_plain_keys(json.JSONDecoder(strict=False).raw_decode(attempt(block))[0])
            except (ValueError, RecursionError):
                continue
    return None


def _without_last_commas(text: str) -> str:
    return _STRING_OR_LAST_COMMA.sub(lambda match: match[1] or "", text)


def _with_plain_keys(node: Any) -> Any:
    """Returns the node with its keys in lower case and without namespaces."""
    if isinstance(node, list):
        return [_with_plain_keys(one) for one in node]
    if isinstance(node, dict):
        return {local_name(key).lower(): _with_plain_keys(one) for key, one in node.items()}
    return node


def _products(data_format: str, documents: list[Any]) -> list[Product]:
    subjects = [(block, thing) for block, document in enumerate(documents) for thing in _subjects(document)]
    by_id = {thing["@id"]: thing for _, thing in subjects if isinstance(thing.get("@id"), str) and len(thing) > 1}
    main_ones = {id(one) for _, thing in subjects for one in _things(thing.get("mainentity"))}
    main_ids = {_text(thing, "mainentity") for _, thing in subjects} - {""}
    listed_variants = {_text(one, "@id") for _, thing in subjects for one in _things(thing.get("hasvariant"))} - {""}
    products = [
        Product(
            data_format,
            block,
            tuple(_product_offers(thing, by_id)),
            _text(thing, "name"),
            (
                *_texts(thing, "url", "@id"),
                *(url for one in _things(thing.get("offers")) for url in _texts(one, "url")),
            ),
            _texts(thing, *_IDENTIFIERS),
            _text(thing, "isvariantof", "inproductgroupwithid"),
            id(thing) in main_ones or _text(thing, "@id") in main_ids or thing.get("mainentityofpage") is True,
        )
        for block, thing in subjects
        if _has_type(thing, "product", "productgroup") or ("offers" in thing and not _is_offer(thing))
        if _text(thing, "@id") not in listed_variants
    ]
    if not any(product.offers for product in products):
        loose = tuple(offer for _, thing in subjects if _is_offer(thing) for offer in _offers(thing, Offer(), by_id))
        products += [Product(data_format, 0, loose)] if loose else []
    return products


def _subjects(node: Any) -> Iterator[Thing]:
    for thing in _as_list(node):
        if isinstance(thing, list):
            yield from _subjects(thing)
        elif isinstance(thing, dict):
            yield thing
            for name in _LEADS_TO_SUBJECT:
                yield from _subjects(thing.get(name))


def _product_offers(product: Thing, by_id: dict[str, Thing]) -> list[Offer]:
    """Returns the variants' offers or, if they have none, the product's own."""

    def own_offers(thing: Thing) -> list[Offer]:
        # Microdata often puts the price on the product itself.
        offers = _linked(thing, "offers", by_id) or ([thing] if thing.keys() & {"price", "availability"} else [])
        return [offer for one in offers for offer in _offers(one, _identity(thing), by_id)]

    variants = [offer for variant in _linked(product, "hasvariant", by_id) for offer in own_offers(variant)]
    return variants or own_offers(product)


def _offers(thing: Thing, owner: Offer, by_id: dict[str, Thing]) -> list[Offer]:
    """Returns an Offer as one offer, and an AggregateOffer as its parts or else as the two ends of its range."""
    offer = _offer(thing, owner)
    parts = [_offer(part, replace(offer, prices=())) for part in _linked(thing, "offers", by_id)]
    if any(part.prices for part in parts):
        return parts
    details = _things(thing.get("pricespecification"))
    ends = _scalars(thing, "lowprice", "highprice") or [
        end for detail in details for end in _scalars(detail, "minprice", "maxprice")
    ]
    if offer.prices or not ends:
        return [offer] if offer.prices or not parts else parts
    return [replace(offer, prices=(end,)) for end in dict.fromkeys(ends)]


def _offer(thing: Thing, owner: Offer) -> Offer:
    """Reads one offer. What it leaves out is taken from the product or AggregateOffer that holds it."""
    details = _things(thing.get("pricespecification"))
    details = [one for one in details if not _text(one, "pricetype").endswith(_FORMER_PRICES)]
    details = [one for one in details if not one.keys() & _SPECIAL_PRICE_KEYS] or [
        one for one in details if "referencequantity" in one
    ]
    prices = _scalars(thing, "price") or [price for one in details for price in _scalars(one, "price")]
    currency = next(filter(None, (_text(one, "pricecurrency") for one in (thing, *details))), owner.currency)
    own = _identity(thing, *_things(thing.get("itemoffered")))
    return Offer(
        tuple(prices),
        currency,
        read_availability(_text(thing, "availability")) or owner.availability,
        own.urls + (() if _text(thing, "url") else owner.urls),
        own.identifiers or owner.identifiers,
        own.traits or owner.traits,
    )


def _identity(*things: Thing) -> Offer:
    def gathered(*names: str) -> tuple[str, ...]:
        return tuple(text for thing in things for text in _texts(thing, *names))

    return Offer(urls=gathered("url", "@id"), identifiers=gathered(*_IDENTIFIERS), traits=gathered(*_VARIANT_TRAITS))


def _open_graph_product(tags: dict[str, str]) -> Product:
    price = _text(tags, "product:sale_price:amount", "product:price:amount", "og:price:amount")
    currency = _text(tags, "product:price:currency", "og:price:currency")
    availability = read_availability(_text(tags, "product:availability", "og:availability"))
    offers = (Offer((price,) if price else (), currency, availability),) if price or currency or availability else ()
    return Product("Open Graph", 0, offers, _text(tags, "og:title"))


def _linked(thing: Thing, name: str, by_id: dict[str, Thing]) -> list[Thing]:
    """Returns the things under a property, with those that are only an `@id` looked up."""
    nested = [one for some in _as_list(thing.get(name)) for one in _things(some)]
    return [by_id.get(_text(one, "@id"), {}) | one for one in nested]


def _scalars(thing: Thing, *names: str) -> list[Written]:
    values = (one for name in names for one in _as_list(thing.get(name)))
    plain = (one.get("@id", one.get("@value")) if isinstance(one, dict) else one for one in values)
    tidy = (one_line(html.unescape(one)) if isinstance(one, str) else one for one in plain)
    return [one for one in tidy if isinstance(one, Written) and not isinstance(one, bool) and one != ""]


def _texts(thing: Thing, *names: str) -> tuple[str, ...]:
    return tuple(map(str, _scalars(thing, *names)))


def _text(thing: Thing, *names: str) -> str:
    return next(iter(_texts(thing, *names)), "")


def _as_list(node: Any) -> list[Any]:
    return node if isinstance(node, list) else [] if node is None else [node]


def _things(node: Any) -> list[Thing]:
    return [thing for thing in _as_list(node) if isinstance(thing, dict)]


def _is_offer(thing: Thing) -> bool:
    return _has_type(thing, "offer", "aggregateoffer")


def _has_type(thing: Thing, *types: str) -> bool:
    return any(local_name(kind).lower() in types for kind in _texts(thing, "@type"))
